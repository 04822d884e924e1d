// Programs that reach other machines.

import type { Details } from "../effect.ts";
import { isExact, isUrl } from "../engine/pattern.ts";
import { type Process, touch } from "../engine/process.ts";
import { fromSource, reaching } from "../engine/servers.ts";
import { screen } from "./screen.ts";
import { type Call, commandLine, type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

/** Records a request to each address. A `file:` address is a file on this machine. */
function request({ name, unlisted }: Call, given: string[], sends: boolean, process: Process): void {
  // Any other word may be the value of a flag that is not listed.
  const isAddress = (word: string) => isUrl(word) || /^(file:|localhost\b|127\.)/.test(word);
  const addresses =
    process.trace.paths.confined && unlisted.length > 0 && given.some(isAddress) ? given.filter(isAddress) : given;
  if (addresses.length === 0) process.trace.notUnderstood(`${name} with no address on its command line`);
  for (const address of addresses) {
    // What an address is made of goes out with it.
    if (sends || !isExact(address)) process.trace.add("send", address, reaching(address));
    else process.trace.add("fetch", address, fromSource(address));
    const [, path] = /^file:(?:\/\/[^/]*)?([^?#]*)/i.exec(address) ?? [];
    const decoded = path?.replaceAll(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    if (decoded) touch(process, sends ? "write" : "read", decoded.replaceAll(/\{.*\}|\[.*\]/g, "*"));
    else screen(process, address);
  }
}

const isChange = (method: string) => !/^(GET|HEAD)$/i.test(method);

/** The file that a download is saved as when no name is given for it. */
const remoteName = (address: string) =>
  (isUrl(address) && /\/\/.*\/([^/?#]+)([?#]|$)/s.exec(address)?.[1]) || "index.html";

const CURL_BODIES = "-d --data-ascii --data-binary --data-urlencode --json -F";

const curl: ProgramSpec = {
  negates: true,
  operands: "traced",
  flags: {
    switch: `-s|--silent -S|--show-error -f|--fail --fail-with-body -L|--location -i|--include -I|--head -v|--verbose
      -k|--insecure -G|--get -g|--globoff -O|--remote-name -N|--no-buffer -#|--progress-bar --progress-meter
      --compressed --create-dirs --http1.1 --http2 --tlsv1.2 --tlsv1.3 --retry-all-errors --retry-connrefused
      --path-as-is -4|--ipv4 -6|--ipv6 -q|--disable -V`,
    value: `-X|--request --url -m|--max-time --connect-timeout --retry --retry-delay --retry-max-time --max-redirs
      --max-filesize --limit-rate -r|--range -C|--continue-at --proto --noproxy`,
    text: `-d|--data --data-ascii --data-binary --data-raw --data-urlencode --json -F|--form --form-string -H|--header
      -u|--user -A|--user-agent -e|--referer -w|--write-out -b|--cookie --oauth2-bearer`,
    reads: "-T|--upload-file --cacert -E|--cert --key --netrc-file",
    writes: "-o|--output -D|--dump-header -c|--cookie-jar",
    lists: "-K|--config",
  },
  trace(call, process) {
    const { has, values } = call;
    if (has("-V")) return;
    const addresses = [...call.operands, ...values("--url")];
    // `@file` stands for a file's content, and so does `<file` in a form. A cookie with no `=` is a file too.
    const files = [
      ...values(`${CURL_BODIES} -H -w`).flatMap((text) => /^@(.+)/s.exec(text)?.[1] ?? []),
      ...values("--data-urlencode").flatMap((text) => /^[^=@]+@(.+)/s.exec(text)?.[1] ?? []),
      ...values("-F").flatMap((text) =>
        [...text.matchAll(/=[@<]"?([^;"]+)/g)].flatMap(([, list = ""]) => list.split(",")),
      ),
      ...values("-b").filter((text) => !text.includes("=")),
    ];
    const sendsBody = has(`${CURL_BODIES} --data-raw --form-string -T`);
    request(call, addresses, sendsBody || files.length > 0 || values("-X").some(isChange), process);
    for (const path of files) touch(process, "read", path);
    if (has("-O")) for (const address of addresses) touch(process, "write", remoteName(address));
  },
};

const wget: ProgramSpec = {
  syntax: "gnu",
  operands: "traced",
  flags: {
    switch: `-q|--quiet -v|--verbose -nv|--no-verbose -nc|--no-clobber -c|--continue -N|--timestamping
      -S|--server-response --spider --show-progress --no-check-certificate -4|--inet4-only -6|--inet6-only`,
    value: "-t|--tries -T|--timeout -w|--wait --waitretry --progress --limit-rate --max-redirect --method",
    text: "--header -U|--user-agent --referer --user --password --post-data --body-data",
    names: "-P|--directory-prefix",
    reads: "--post-file --body-file --load-cookies --ca-certificate",
    writes: "-O|--output-document -o|--output-file -a|--append-output --save-cookies",
    lists: "-i|--input-file --config",
    runs: "-e|--execute --use-askpass",
  },
  trace(call, process) {
    const { has, values, operands } = call;
    const sends = has("--post-data --post-file --body-data --body-file") || values("--method").some(isChange);
    request(call, operands, sends, process);
    if (!has("-O --spider"))
      for (const address of operands) touch(process, "write", `${values("-P").at(-1) ?? "."}/${remoteName(address)}`);
  },
};

const isRemote = (operand: string) => /^[^/]+:/.test(operand);

/** ssh logs in with a key of the user's, or through their agent. */
function overSsh(destination: string, { trace }: Process, port?: string): Details {
  const [host] = reaching(isUrl(destination) ? destination : destination.replace(/:.*/s, "")).hosts ?? [];
  const needs = { read: [`${trace.paths.home}/.ssh`] };
  return host ? { hosts: [host.includes(":") ? host : `${host}:${port ?? 22}`], needs } : { needs };
}

function copyRemotely({ name, has, values, operands }: Call, process: Process): void {
  const [port] = name === "scp" ? values("-P") : [/-p\s*(\d+)/.exec(values("-e").join(" "))?.[1]];
  const [destination = ".", ...sources] = operands.length > 1 ? operands.toReversed() : ["-", ...operands];
  if (isRemote(destination)) process.trace.add("send", destination, overSsh(destination, process, port));
  else touch(process, "write", destination, { recursive: true });
  for (const source of sources) {
    if (isRemote(source)) process.trace.add("fetch", source, overSsh(source, process, port));
    else touch(process, "read", source, { recursive: true });
    if (has("--remove-source-files")) touch(process, "delete", source, { recursive: true });
  }
  if (has("--delete")) touch(process, "delete", destination, { recursive: true });
}

const SSH: Flags = { switch: "-4 -6 -C -q -v", value: "-c -J", reads: "-i", lists: "-F", text: "-o" };

/** An option of ssh may name a program to run on this machine, or a file to use. */
function traceSshOptions({ name, values }: Call, process: Process): void {
  for (const option of values("-o")) {
    if (/command|provider|include/i.test(option))
      process.trace.notUnderstood(`${name} -o ${option}, which can run another program`);
    for (const word of option.split(/\s+/)) screen(process, word);
  }
}

const sends = (flags: Flags | Flags[] = {}): ProgramSpec => ({ effect: "send", operands: "value", flags });
const probes = (flags: Flags): ProgramSpec => ({
  operands: "value",
  flags,
  before(call, { trace }) {
    // A name that is worked out can carry data to whoever answers for its domain.
    const kind = trace.paths.confined && !call.operands.every(isExact) ? "send" : "fetch";
    trace.add(kind, commandLine(call), reaching(...call.operands));
  },
});

/** A program whose operands are a host and a port. A listener in the sandbox can be reached only from inside it. */
const connects = (flags: Flags): ProgramSpec => ({
  operands: "value",
  flags,
  before(call, { trace }) {
    const onlyListens = call.name !== "telnet" && call.has("-l") && !call.has("-c -e") && call.unlisted.length === 0;
    trace.add(
      "send",
      commandLine(call),
      onlyListens ? { harmlessIfConfined: true } : reaching(call.operands.slice(0, 2).join(":")),
    );
  },
});

const logsIn = (portFlag: string, ...flags: Flags[]): ProgramSpec => ({
  operands: "value",
  flags: [SSH, ...flags],
  trace: traceSshOptions,
  before(call, process) {
    const [destination = ""] = call.operands;
    process.trace.add("send", commandLine(call), overSsh(destination, process, call.values(portFlag).at(-1)));
  },
});

export const NETWORK: Programs = {
  curl,
  wget,
  rsync: {
    negates: true,
    operands: "traced",
    flags: {
      switch: `-a|--archive -r|--recursive -v|--verbose -q|--quiet -z|--compress -h|--human-readable -P --progress
        --partial --stats -n|--dry-run -u|--update -c|--checksum -i|--itemize-changes -l|--links -L|--copy-links
        -p|--perms -t|--times -g|--group -o|--owner -D -H|--hard-links -A|--acls -X|--xattrs -x|--one-file-system
        -m|--prune-empty-dirs -R|--relative -d|--dirs -W|--whole-file -S|--sparse -C|--cvs-exclude --inplace --existing
        --ignore-existing --size-only --mkpath --list-only --remove-source-files
        --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded`,
      value: "--info --bwlimit --timeout --port --max-size --min-size",
      text: "--exclude --include -f|--filter -e|--rsh",
      reads: "--exclude-from --include-from --password-file",
      writes: "--log-file",
      lists: "--files-from",
      runs: "--rsync-path",
    },
    trace(call, process) {
      // The remote shell is a command that runs on this machine.
      for (const shell of call.values("-e"))
        if (!process.trace.paths.confined || !/^ssh\b/.test(shell)) process.exec(shell.split(/\s+/), process);
      copyRemotely(call, process);
    },
  },
  scp: {
    operands: "traced",
    flags: [SSH, { switch: "-3 -B -O -p -r", value: "-l -P", runs: "-S -D" }],
    trace(call, process) {
      traceSshOptions(call, process);
      copyRemotely(call, process);
    },
  },
  ssh: {
    ...logsIn("-p", { switch: "-A -f -n -N -t -T -V -X", value: "-D -l -L -p -R", writes: "-E" }),
    inOrder: true,
  },
  sftp: logsIn("-P", { switch: "-p -r", value: "-P", lists: "-b", runs: "-S -D" }),
  ftp: sends({ switch: "-i -n -p -v" }),
  ...named(
    "nc ncat netcat",
    connects({ switch: "-4 -6 -k -l -n -N -u -v -z", value: "-p -q -s -w", writes: "-o", runs: "-c -e" }),
  ),
  socat: sends({ switch: "-d -u -U -v", value: "-t -T" }),
  telnet: connects({ switch: "-4 -6", value: "-l" }),
  ...named("mail mutt", sends({ value: "-b -c -r", text: "-s", reads: "-a -A" })),
  sendmail: sends({ switch: "-i -t -v", value: "-f -F" }),
  ping: probes({ switch: "-4 -6 -n -q", value: "-c -i -s -t -w -W" }),
  dig: probes({ switch: "-4 -6", value: "-p -t -x", lists: "-f" }),
  nslookup: { ...probes({ optional: "-type|-query|-q -port -timeout", switch: "-debug" }), syntax: "words" },
  host: probes({ switch: "-4 -6 -a -v", value: "-t -W" }),
  nmap: {
    ...probes({
      switch: "-A -F -n -O -Pn -sn -sS -sT -sU -sV -v --open",
      value: "-p* -T*",
      writes: "-oN -oG -oX",
      lists: "-iL",
      runs: "--script",
    }),
    syntax: "words",
  },
  traceroute: probes({ switch: "-4 -6 -I -n -T", value: "-m -p -q -w" }),
};
