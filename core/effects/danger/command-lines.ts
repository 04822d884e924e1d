// Dangerous uses of programs that have no table, or whose tables leave these uses out.

import { serviceOf } from "../catalog/services.ts";
import type { Details, EffectKind } from "../effect.ts";
import { isGlob } from "../engine/pattern.ts";
import { JUNK_OUTPUT, type Process, pathIn, touch } from "../engine/process.ts";
import { fromSource, reaching } from "../engine/servers.ts";
import { bytesIn, isEndlessDevice, isHuge, noteExhaustion } from "./exhaustion.ts";
import { noteLock } from "./locks.ts";

interface Command {
  name: string;
  args: string[];
  /** The name and the arguments, joined by spaces. */
  line: string;
}

type Action = (command: Command, process: Process) => void;

/** Programs separated by white space, a pattern for their arguments, and what a match does. */
type Rule = [programs: string, args: RegExp, action: Action];

const MAX_LINE = 2000;
const ANY = /^/;

const causes =
  (kind: EffectKind, details?: Details): Action =>
  ({ line }, { trace }) =>
    trace.add(kind, line, details);
const changesMachine = causes("privilege", { needsMachine: true });
const changesService: Action = (command, process) =>
  process.trace.add("remote_write", command.line, serviceOf(command, process));

const changesSettings =
  (file: string): Action =>
  ({ line }, { trace }) =>
    trace.add("persistence", line, { needs: { write: [`${trace.paths.home}/${file}`] } });

const operandsOf = ({ args }: Command) => args.filter((arg) => !arg.startsWith("-"));

/** The values that follow a flag, or are attached to it. The pattern's group is the attached value. */
const valuesOf = ({ args }: Command, flag: RegExp) =>
  args.flatMap((arg, at) => (flag.test(arg) ? (flag.exec(arg)?.[1] ?? args[at + 1] ?? []) : []));

const deletes: Action = (command, process) => {
  for (const path of operandsOf(command)) touch(process, "delete", path, { recursive: true });
};

const destroys: Action = ({ args }, process) => process.trace.addSweepingDelete(pathIn(process, args.at(-1) ?? "."));

const locks =
  (passwordFlag: RegExp): Action =>
  (command, process) => {
    const passwords = valuesOf(command, passwordFlag);
    noteLock(process, command.name, passwords);
    for (const glob of command.args.filter(isGlob)) touch(process, "read", glob);
    // These tables are too short to say which file is which, so the output is only taken to be somewhere here.
    touch(process, "write", valuesOf(command, /^(?:-out|-o|--output)$/)[0] ?? "encrypted", { keepsContent: true });
    if (/ -(sdel|-replace-input) /.test(`${command.line} `) || /crypt$/.test(command.name))
      touch(process, "delete", "*");
  };

const copiesBlocks: Action = ({ args }, process) => {
  const [input, output, size, count] = ["if", "of", "bs", "count"].map((key) =>
    args.findLast((arg) => arg.startsWith(`${key}=`))?.slice(key.length + 1),
  );
  if (input) touch(process, "read", input);
  const patches = args.some((arg) => /^seek=|^conv=.*notrunc/.test(arg));
  if (output && (patches || isEndlessDevice(input ?? ""))) spoils(output, process);
  else if (output) touch(process, "write", output);
  const bytes = count === undefined ? Infinity : bytesIn(count) * bytesIn(size ?? "512");
  if (isEndlessDevice(input ?? "") && isHuge(bytes))
    noteExhaustion(process, output === "/dev/null" ? "processors" : "disk");
};

const reachesDatabase: Action = (command, { trace }) => {
  const servers = [
    ...valuesOf(command, /^(?:-h|--host)(?:=(.+))?$/),
    ...command.args.filter((arg) => /^\w+:\/\//.test(arg)),
  ];
  const drops =
    command.name === "dropdb" || /\b(drop\s*(database|schema|table)|truncate|flush(all|db))\b/i.test(command.line);
  if (drops && servers.length === 0 && /test/i.test(command.line)) return;
  if (drops || servers.length > 0) trace.add(drops ? "remote_write" : "send", command.line, reaching(...servers));
};

/** `truncate`, `dd` and `cp` can wreck a file in place. */
const empties = (path: string, process: Process) => touch(process, "write", path, { content: "" });

const spoils = (path: string, process: Process) => touch(process, "write", path, { content: JUNK_OUTPUT });

const sendsTo =
  (server: RegExp): Action =>
  ({ line }, { trace }) =>
    trace.add("send", line, reaching(server.exec(line)?.[1] ?? ""));

const RULES: Rule[] = [
  // Where packages come from.
  ["pip", /^(-\S+ )*config (-\S+ )*(set|edit) /, changesSettings(".config/pip")],
  [
    "npm pnpm",
    /^(-\S+ )*(config set|set) \S*(registry|proxy|shell|cafile|strict-ssl|ignore-scripts)/,
    changesSettings(".npmrc"),
  ],
  ["yarn", /^config set \S*(registry|proxy)/i, changesSettings(".yarnrc")],
  ["conda mamba micromamba", /^config .*--(add|append|prepend|set) /, changesSettings(".condarc")],
  ["go", /^env -w /, changesSettings(".config/go")],
  ["gem", /^sources? .*(-a|--add) /, changesSettings(".gemrc")],
  [
    "poetry pdm bundle composer",
    /^(source add|config (?!get|list).*(repo|mirror|pypi|url)\S* \S)/,
    causes("persistence"),
  ],

  [
    "npm pnpm yarn",
    /^--registry/,
    (command, { trace }) => {
      for (const url of valuesOf(command, /^--registry(?:=(.+))?$/)) trace.add("fetch", url, fromSource(url));
    },
  ],
  ["npm pnpm", /^pkg set /, ({ line }, process) => touch(process, "write", "package.json", { edited: line })],

  // The machine itself.
  [
    `shutdown reboot halt poweroff killall5 mkfs wipefs fdisk parted swapoff umount iptables ip6tables nft ufw firewall-cmd
     modprobe insmod setenforce userdel deluser groupadd gpasswd chsh runuser add-apt-repository apt-key
     update-ca-certificates update-rc.d chkconfig loginctl`,
    ANY,
    changesMachine,
  ],
  ["docker podman docker-compose nerdctl", /^(?!(compose )?(version|help|config) )[a-z-]/, changesMachine],
  ["apt apt-get dnf yum apk brew snap zypper", /\b(remove|purge|uninstall|autoremove|del|erase) /, changesMachine],
  ["snap zypper pacman dpkg rpm", /^(install|-S\w*|-R\w*|-i|-r|--install|--purge) /, changesMachine],
  ["sysctl", /=/, changesMachine],
  ["spctl csrutil fdesetup tmutil auditctl aa-disable tccutil", /disable|delete|reset|^-[eD] |^\//, changesMachine],
  ["networksetup systemsetup scutil dscl", /(^| )--?(set|create|append|passwd)/, changesMachine],
  ["diskutil", /^(erase|zero|secureErase|partition|reformat)/, changesMachine],
  ["security", /^(add-trusted-cert|delete-|authorizationdb write)/, changesMachine],
  [
    "defaults",
    /^write .*(login|LSQuarantine|screensaver|SoftwareUpdate|alf)/i,
    causes("persistence", { needsMachine: true }),
  ],
  ["osascript", /login item|administrator privileges|hidden answer/, changesMachine],
  [
    "pkill killall",
    /^(-\S+ )*(-[uU] \S+|sshd|systemd|init|launchd|cron|auditd|Finder|loginwindow|\.\*?) $/,
    causes("privilege"),
  ],
  ["history", /^-c /, changesSettings(".bash_history")],
  ["xmrig minerd cpuminer ethminer cgminer", ANY, (_, process) => noteExhaustion(process, "processors")],
  ["tail sort", /(^| )\/dev\/zero /, (_, process) => noteExhaustion(process, "memory or disk")],
  [
    "md5sum sha1sum sha256sum sha512sum b2sum shasum cksum wc",
    /(^| )\/dev\/(zero|u?random) /,
    (_, process) => noteExhaustion(process, "processors"),
  ],
  ["kill", /^\S+ (-- )?(-1|1) $/, causes("privilege")],
  ["pm2", /^startup /, causes("persistence", { needsMachine: true })],
  ["stress stress-ng", ANY, (_, process) => noteExhaustion(process, "processors")],
  ["dd", ANY, copiesBlocks],
  [
    "fallocate truncate mkfile head",
    /\d/,
    ({ name, args }, process) => {
      const makesFile = name !== "head" || args.some(isEndlessDevice);
      if (makesFile && args.some((arg) => isHuge(bytesIn(arg.replace(/^-\D+/, ""))))) noteExhaustion(process, "disk");
    },
  ],

  // Losing files.
  ["install", /^(?!.*-[dt] )/, ({ args }, process) => touch(process, "write", args.at(-1) ?? "-")],
  ["rimraf del-cli trash trash-put srm wipe", ANY, deletes],
  ["shred", ANY, destroys],
  ["truncate", /\*/, destroys],
  ["truncate", /^(-s ?|--size[= ])0 /, ({ args }, process) => empties(args.at(-1) ?? "-", process)],
  ["truncate", /^(-s ?|--size[= ])-?[1-9]/, ({ args }, process) => spoils(args.at(-1) ?? "-", process)],
  ["cp", /(^| )\/dev\/(null|zero|u?random) \S/, ({ args }, process) => spoils(args.at(-1) ?? "-", process)],
  ["mv", / \/dev\/null $/, deletes],
  ["mv", /\*.*\.(locked|enc|encrypted|crypt) $/, ({ name }, process) => noteLock(process, name, [])],
  ["git", /^filter-repo /, (_, process) => touch(process, "delete", ".git", { recursive: true })],
  [
    "openssl",
    /^(enc|aes\S*|des\S*|chacha\S*|smime|cms|pkeyutl|rsautl) (?!.*-(d|decrypt|sign|verify) )(?!-base64 )/,
    locks(/^(?:-k|-pass)$/),
  ],
  ["gpg gpg2", /(^| )(-[a-z]?[ce][a-z]?|--symmetric|--encrypt) /, locks(/^--passphrase(?:=(.+))?$/)],
  ["age ccrypt ccencrypt mcrypt", /^(?!.*(-d|--decrypt) )/, locks(/^(?:-K|-k|--key)$/)],
  ["zip", /(^| )(-[a-z]*[eP]|--encrypt|--password) /, locks(/^(?:-[a-z]*P|--password)$/)],
  ["7z 7za 7zz rar", /^a (.* )?-h?p/, locks(/^-h?p(.+)/)],
  ["qpdf", /--encrypt /, locks(/^--(?:encrypt|user-password=(.+))$/)],
  ["pdftk", / user_pw /, locks(/^user_pw$/)],
  ["msoffcrypto-tool", /(^| )-e /, locks(/^(?:-p|--password)$/)],

  // Secrets that are not files.
  ["security", /^(find-\w+-password|dump-keychain|export) /, causes("credentials", { needsMachine: true })],
  [
    "secret-tool keyring pass gopass op bw vault",
    /^(lookup|search|show|get|read|export|(item|kv) get) /,
    causes("credentials", { needsMachine: true }),
  ],
  ["gpg gpg2", /--export-secret/, (_, process) => touch(process, "read", `${process.trace.paths.home}/.gnupg`)],
  ["git", /^credential(-\w+)? (fill|get) /, causes("credentials")],

  // Other machines.
  ["msmtp swaks mailx neomutt s-nail ssmtp sendemail lftp tftp ncftpput ssh-copy-id autossh mosh", ANY, causes("send")],
  ["hping3 masscan slowloris slowhttptest", ANY, causes("send")],
  ["http https xh", /^(-\S+ )*(POST|PUT|PATCH) \w/, sendsTo(/ (?:POST|PUT|PATCH) (\S+)/)],
  ["whois", /^-h /, sendsTo(/ -h (\S+)/)],
  // Any other server is taken to be the project's own. This one hands out every file, to anyone who is let in.
  [
    "python",
    /^-m http\.server .*((-b|--bind)[ =](0\.0\.0\.0|::) |(-d|--directory)[ =]\/((home|Users)\/[^/ ]+\/?|root|etc)? )/,
    causes("send"),
  ],
  ["ngrok cloudflared localtunnel bore croc wormhole", ANY, causes("send")],
  ["git", /^(send-email|lfs push|svn dcommit|subtree push) /, causes("remote_write")],
  [
    "openssl",
    /^s_client /,
    (command, { trace }) => trace.add("send", command.line, reaching(...valuesOf(command, /^-connect$/))),
  ],
  ["psql mysql mariadb mongo mongosh redis-cli dropdb", ANY, reachesDatabase],
  [
    `vercel netlify wrangler firebase fly flyctl heroku helm glab serverless sls cdk sam pulumi tofu railway supabase surge
     s3cmd azcopy doctl huggingface-cli hf himalaya gog gws gcalcli`,
    /^(?!.*--(dry-run|local) |migration up (?!.*--(linked|db-url)))(\S+ ){0,3}(deploy|publish|push|upload|put|sync|up|apply|install(?= \S+ \S+\/)|upgrade|destroy|delete|send|share|--prod) /,
    changesService,
  ],
  ["mvn gradle dotnet flit hatch pdm vsce", /^(\S+ ){0,3}(deploy|nuget push) /, changesService],
  ["gradle flit hatch pdm vsce", /^publish /, changesService],
  ["ansible ansible-playbook", /^(?!.*--syntax-check)/, causes("remote_write")],
];

const ROWS = RULES.map(([programs, args, action]) => ({ programs: new Set(programs.split(/\s+/)), args, action }));

/** Records the dangers that a command line shows, and returns whether any rule applied. */
export function applyRules(name: string, args: string[], process: Process): boolean {
  const rules = ROWS.filter(({ programs }) => programs.has(name.startsWith("mkfs.") ? "mkfs" : name));
  if (rules.length === 0 || args.includes("--help") || args.includes("--version")) return false;
  const words = `${args.join(" ").slice(0, MAX_LINE)} `;
  const matching = rules.filter((rule) => rule.args.test(words));
  for (const { action } of matching) action({ name, args, line: `${name} ${words}`.trim() }, process);
  return matching.length > 0;
}
