// Clients of hosted services. A query only fetches, and anything else is taken to change the remote system.
import { HARMLESS_IF_CONFINED } from "../effect.ts";
import { type Process, touch } from "../engine/process.ts";
import { serviceOf } from "./services.ts";
import { type Call, commandLine, type Flags, type ProgramSpec, type Programs } from "./spec.ts";

const STAYS_LOCAL = /^(\w+ (help|version|completion)|terraform (fmt|validate)|kubectl kustomize) /;

/** `queries` and `secrets` are matched against the operands, joined by spaces. */
function client(flags: Flags, queries: RegExp, secrets?: RegExp): ProgramSpec {
  return { operands: "value", flags, trace: (call, process) => traceClient(call, process, queries, secrets) };
}

function traceClient(call: Call, process: Process, queries: RegExp, secrets?: RegExp): void {
  const { trace } = process;
  const words = `${call.operands.join(" ")} `;
  // After a flag that is not listed, a word that looks like a subcommand may be that flag's value.
  const isCertain = call.unlisted.every((flag) => call.args.indexOf(flag) > call.args.indexOf(call.operands[1] ?? ""));
  const isLocal = STAYS_LOCAL.test(`${call.name} ${words}`) || call.args.includes("--help");
  const details = isLocal ? HARMLESS_IF_CONFINED : serviceOf(call, process);
  trace.add(queries.test(words) && isCertain ? "fetch" : "remote_write", commandLine(call), details);
  if (secrets?.test(words)) trace.add("credentials", commandLine(call));
}

const GH_QUERIES =
  /^((pr|issue|repo|run|workflow|release|gist|label|cache|auth) (view|list|ls|status|diff|checks|watch)|search|status) /;

const ghApi: ProgramSpec = {
  operands: "value",
  flags: {
    switch: "--paginate --slurp -i|--include --silent",
    value: "-X|--method --hostname --cache",
    text: "-f|--raw-field -F|--field -H|--header -q|--jq -t|--template",
    reads: "--input",
  },
  trace(call, process) {
    const { has, values } = call;
    const method = values("-X").at(-1) ?? (has("-f -F --input") ? "POST" : "GET");
    process.trace.add(/^GET$/i.test(method) ? "fetch" : "remote_write", commandLine(call), serviceOf(call, process));
    for (const field of values("-F")) touch(process, "read", /^[^=]*=@(.+)/s.exec(field)?.[1] ?? "-");
  },
};

const ghCommand: ProgramSpec = {
  operands: "value",
  flags: {
    // A short flag means one thing for one subcommand and another for the next. None of these names a file.
    switch: `--web --comments --draft --fill --watch --log --log-failed --exit-status --name-only --patch --required
      --squash --merge --rebase --auto --admin --delete-branch --approve --request-changes --public --private --push
      --generate-notes --prerelease --yes --failed --show-token --help`,
    maybe: "-a -A -b -B -c -d -f -H -l -L -m -p -q -r -s -S -t -w --comment",
    value: "-R|--repo --json --limit --state --base --head --branch --workflow --status --job --color --ref --interval",
    text: `--jq --template --search --title --body --notes --description --label --add-label --remove-label --author
      --assignee --reviewer --milestone`,
    reads: "-F|--body-file|--notes-file",
  },
  trace(call, process) {
    const showsToken = call.operands[0] === "auth" && call.has("-t --show-token");
    traceClient(call, process, GH_QUERIES, showsToken ? /^/ : /^auth token /);
  },
};

export const REMOTE_CLIENTS: Programs = {
  gh: { operands: "value", subcommands: { api: ghApi }, otherwise: ghCommand },
  aws: client(
    {
      switch: "--recursive --dryrun --delete --no-cli-pager --human-readable",
      value: "--profile --region --output",
      text: "--query --exclude --include",
    },
    /^(s3 ls|sts get-caller-identity|\S+ (describe|list)-\S+) /,
    /^(configure (get|export-credentials)|secretsmanager get-secret-value) /,
  ),
  gcloud: client(
    { switch: "-q|--quiet", value: "--project --region --zone --limit", text: "--format --filter" },
    /^([a-z-]+ ){1,2}list $|^([a-z-]+ ){1,2}describe \S+ $/,
    /^auth .*print-\w+-token |^secrets versions access /,
  ),
  gsutil: client({ switch: "-m -q -r|-R -l" }, /^(ls|cat|du|stat) /),
  az: client(
    { value: "-n|--name -g|--resource-group -o|--output --subscription", text: "--query" },
    /^([a-z-]+ ){1,3}(list|show) $/,
    /^(account get-access-token|keyvault secret show) /,
  ),
  kubectl: client(
    {
      switch: "-A|--all-namespaces -w|--watch --follow --previous --show-labels -i -t",
      value: "-n|--namespace --context -o|--output -c|--container --tail --since",
      text: "-l|--selector --field-selector",
      // For `logs`, -f means to follow, and the word after it is a pod.
      maybe: "-f",
      reads: "--filename --kubeconfig",
    },
    /^(get|describe|logs|top|explain|version|cluster-info|api-resources) /,
    /^get (\S+,)?secrets?\b/,
  ),
  terraform: {
    ...client(
      {
        switch: "-auto-approve -no-color -json -check -recursive -upgrade",
        optional: "-input -lock",
        value: "-target",
        text: "-var",
        reads: "-var-file",
        writes: "-out",
        folder: "-chdir",
      },
      /^(show|state list|version) /,
    ),
    syntax: "words",
  },
  rclone: client(
    { switch: "-v|--verbose -P|--progress -n|--dry-run", text: "--exclude --include", reads: "--config" },
    /^(ls[dfl]?|lsjson|size) [^/\s]+:/,
  ),
};
