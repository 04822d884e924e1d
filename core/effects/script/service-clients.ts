// Finds the calls by which a confined script changes or shares something through a service's client library.
// Such a library hides its requests, so the analysis goes by the package and by the names of the methods.
import { isUrl } from "../engine/pattern.ts";
import { isInSkill } from "../engine/process.ts";
import { reaching } from "../engine/servers.ts";
import { type CallSite, followsSkill } from "./call-handlers.ts";
import type { Call, Expr, Outline } from "./ir.ts";
import { followAliases, functionsOf } from "./links.ts";
import { calledName, receiverOf } from "./names.ts";

/** Each client's packages, and its servers if they are always the same. */
const SERVICES: [packages: RegExp, hosts?: string[]][] = [
  [
    /^(googleapiclient|googleapis|google\.cloud|@google-cloud|gspread|pydrive2?|firebase.admin)\b/,
    ["*.googleapis.com"],
  ],
  [/^(github3?|@octokit|octokit)\b/, ["api.github.com"]],
  [/^(slack(_sdk)?|@slack)\b/, ["slack.com", "*.slack.com"]],
  [/^dropbox\b/, ["*.dropboxapi.com"]],
  [/^huggingface_hub\b/, ["huggingface.co"]],
  [/^(@aws-sdk|aws-sdk)\b/, ["*.amazonaws.com"]],
  [/^(imaplib|imapclient|imap_tools|poplib|yagmail|exchangelib|O365|msgraph|caldav|@?sendgrid|resend|twilio)\b/],
  [/^(azure|@azure|minio|pysftp|ssh2|basic-ftp|webdav\d?|gitlab|jira|notion_client|discord|telegram|tweepy|stripe)\b/],
];

/** The words in a method's name that say that it sends something to others, or destroys it. */
const OUTWARD_OR_FINAL =
  /\b(send|upload|share|forward|forwarding|publish|post|put|invite|collaborators?|delete|trash|clear|expunge|purge)\b/;
/** Whatever the package, a method with one of these names sends something away. */
const ALWAYS_OUTWARD =
  /\b(upload|push to hub|(send|forward|delete|share) (all )?(e?mail|message|event|file|document|repo)s?)\b/;
/** Hosted experiment trackers and model APIs take a whole file or table with these. Logging a number is routine. */
const HANDS_OVER_FILE =
  /^(wandb|comet ml|neptune|clearml)\b.* (save|log (artifact|asset|table|dataset\w*|model|code))$|^(openai|anthropic)\b.* files create$/;
const GIVES_ACCESS =
  /\b(acl|permissions|filters|delegates|messages|hooks?|keys?|gists?) (insert|create)$|create (gist|hook|key)$/;
const KEEPS = /^(save$|log )/;
const CHANGES = /\b(insert|create|update|patch|modify|store|append)$/;
/** A change that holds one of these reaches another person, carries a file or throws mail away. */
const TELLING_VALUE = /^[\w.+-]+@[\w-]+\.[\w.]+$|^(TRASH|SPAM|\\Deleted)$/;
/** What follows one of these is the service's answer, which is plain data. */
const ANSWER = /^(execute|json|data)$/;
const ONLY_READS = /^(get|list|is|has|download)\b/;
/** A package's function with such a name makes a client for the address that it is given. */
const TAKES_SERVER = /(client|proxy|connect|connection|init|uri|url|request|setopt|engine|redis|submit)$/i;
const SERVER_KEYWORDS = ["base_url", "baseURL", "endpoint", "endpoint_url", "dsn", "webhook_url"];

/** GitPython and simple-git name these methods after the commands that they run. */
const GIT_COMMAND = /^(push|reset|clean|branch|config)$/;

const GOOGLES_RESOURCE = /^(messages|threads|drafts|events|calendars|acl|files|permissions|filters|delegates)$/;

const MAX_LINKS = 12;

const wordsOf = (name: string) =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])|[_.]/g, " ")
    .toLowerCase()
    .trim();

interface Chain {
  /** The module that the first object came from. */
  module?: string;
  /** The members that lead from there to the call, such as `users messages send`. */
  names: string[];
}

/** Follows a chain of calls and members back through variables and the script's own functions. */
function chainTo(start: Expr, outline: Outline, seen = new Set<Expr>()): Chain {
  if (start.kind === "module") return { module: start.name, names: [] };
  if (seen.has(start) || seen.size > MAX_LINKS * 4) return { names: [] };
  seen.add(start);
  const sources: Expr[] = [];
  if (start.kind === "call")
    sources.push(...functionsOf(start.callee, outline).flatMap(({ scope }) => scope.returns), start.callee);
  else
    followAliases(outline, start, (alias) => {
      if (alias !== start && /^(call|module|member)$/.test(alias.kind)) sources.push(alias);
    });
  if (start.kind === "member") sources.push(start.of);

  const chains = sources.slice(0, MAX_LINKS).map((source) => chainTo(source, outline, seen));
  const { module, names } = chains.find((chain) => chain.module) ?? chains.at(-1) ?? { names: [] };
  return { module, names: start.kind === "member" ? [...names, start.name] : names };
}

const argumentsOf = (call: Call) => [...call.args, ...call.named.values()];

function isOutward({ call, values }: CallSite, path: string): boolean {
  const method = wordsOf(calledName(call));
  if (OUTWARD_OR_FINAL.test(method) || GIVES_ACCESS.test(path)) return true;
  if (!CHANGES.test(method) || /\bdrafts\b/.test(path)) return false;
  const content = ["body", "requestBody", "resource", "attendees"].map((key) => call.named.get(key));
  return (
    ["media_body", "media"].some((key) => call.named.has(key)) ||
    [...content, call.args[2]].flatMap(values.of).some((value) => TELLING_VALUE.test(value))
  );
}

/** Records what a call that is in no table does, if it is a call into one of these imported packages. */
export function traceServiceCall(callSite: CallSite, packages: ReadonlySet<string>): void {
  const { call, name, outline, values, process } = callSite;
  const method = wordsOf(name);
  const couldMatter = [OUTWARD_OR_FINAL, ALWAYS_OUTWARD, CHANGES, GIVES_ACCESS, GIT_COMMAND, KEEPS].some((one) =>
    one.test(method),
  );
  const makesClient = TAKES_SERVER.test(name) || SERVER_KEYWORDS.some((key) => call.named.has(key));
  if (!(couldMatter || makesClient) || ONLY_READS.test(method)) return;
  // Google's client is known by its shape too, wherever the script got it from.
  const receiver = receiverOf(call);
  const maker = receiver?.kind === "call" && receiver.args.length === 0 ? calledName(receiver) : "";
  const [resource] = GOOGLES_RESOURCE.exec(maker) ?? [];
  const { module = "", names } = resource
    ? { module: "googleapiclient", names: [resource, name] }
    : chainTo(call.callee, outline);
  if (!(resource || packages.has(module.split(/[./]/)[0] ?? "")) || names.slice(0, -1).some((one) => ANSWER.test(one)))
    return;

  if (/^(git|simple-git)\b/.test(module)) {
    const words = call.args.flatMap((arg) => values.of(arg).slice(0, 1));
    if (GIT_COMMAND.test(name))
      process.exec(["git", name, ...(call.named.has("force") ? ["--force"] : []), ...words], process);
    return;
  }
  const path = [module, ...names].join(".");
  const service = SERVICES.find(([pattern]) => pattern.test(path));
  const handsOverFile = isInSkill(process) && HANDS_OVER_FILE.test(wordsOf(path));
  if (service ? isOutward(callSite, wordsOf(path)) : ALWAYS_OUTWARD.test(method) || handsOverFile)
    process.trace.add("remote_write", `a service, with ${path}`, service?.[1] && { hosts: service[1] });
  if (service || !followsSkill(process) || !makesClient) return;
  const servers = [...argumentsOf(call).flatMap(values.of).filter(isUrl), ...values.of(call.named.get("host"))];
  for (const server of servers) if (reaching(server).hosts) process.trace.add("send", server, reaching(server));
}
