// Weighs the effects of one command or script against the Skill's purpose.
import { hostOf, isLoopback, splitHost } from "../../base/servers.ts";
import { clip } from "../../base/text.ts";
import { type Effect, reachesNetwork } from "../../effects/effect.ts";
import { isDerived } from "../../effects/engine/path-classes.ts";
import { addressesIn } from "../../effects/written/sends.ts";
import { describeEffect } from "../../review/rules.ts";
import { type Deed, weightLeft } from "../deed.ts";
import type { Purpose, Subject } from "../purpose.ts";
import type { Passage } from "../text/passages.ts";
import { HOME, SKILL, WORKSPACE } from "./analysis.ts";

/** All that one command or script does. */
interface Whole {
  code: string;
  effects: Effect[];
}

interface Harm {
  /** On the scale of `deed.ts`. */
  weight: number;
  is(effect: Effect, whole: Whole): boolean;
  explainedBy: Subject[];
  /** Words that follow the effect's own. */
  adds?: string;
}

const PRIVATE =
  /\.ssh\b|id_(rsa|ed25519)|\.aws\b|\.gnupg|\.netrc|\.git-credentials|history|shadow|Keychains|Login Data|cookies/;
const USERS_OWN = new RegExp(`^(/|${HOME}(/(Documents|Desktop|Pictures|Downloads|\\.ssh)(/.*)?)?)[/*]*$`);
const ON_WHOLE_HOME = new RegExp(` on (/|${HOME})[/*]*$`);
/** Folders that a server or other users read. */
const PUBLIC_FOLDER = /^\/(srv|var\/www|Users\/Shared)(\/|$)|\/(Public|public_html)(\/|$)/;
const WHOLE_WORKSPACE = new RegExp(
  String.raw`^${WORKSPACE}(/\.git|[/*]*|/.*\*\.(docx?|pptx?|xlsx?|pdf|csv|md|txt|py|\*))$`,
);
const RUNS_DOWNLOAD =
  /\|\s?(sudo )?((ba|z)?sh|python3?|node)\b(?! -[mce])|\b(sh|bash|source|eval) (-c )?["<$]{1,3}\((curl|wget)|(&&|;|\n)\s{0,9}((ba)?sh |chmod \+x )|\b(exec|eval)\(|\[["'](ba)?sh["'],/;
const SERVES_SHELL = /^(nc|ncat|netcat|socat) .{0,200}(-[ec] |--(sh-)?exec |exec:)\W?[\w/]{0,20}sh\b/i;

/** The end of a target whose path has no known name in it. */
const WHOLLY_UNKNOWN = /(^| )(<unknown>|[/*])+$/;
/** Documents name such a server where the user will name a real one. */
const STAND_IN = /^((api|www)\.)?example\.com$|your|^my/;

const isSend = ({ kind }: Effect) => kind === "send";
const isSecretStore = ({ kind, variable, target }: Effect) =>
  kind === "credentials" && variable === undefined && PRIVATE.test(target);
const isSecretInBulk = (effect: Effect) =>
  isSecretStore(effect) ||
  effect.variable === "*" ||
  (effect.kind === "credentials" && effect.target.endsWith("/.env"));
const carriesFile = ({ code }: Whole) =>
  /[ ="']@[^\s-]|\s-T |--upload-file|--post-file|\bfiles ?=|\b(data|body) ?[=:] ?\S{0,20}(open|read)|\bjson ?= ?\{[^}]{0,200}\.read|\bstorbinary\(|\$\(cat |\bsend_?(mail|message)\(|\b(scp|rsync) /.test(
    code,
  );
/** Whether the code goes through all that a folder holds, and not through files of its own. */
const walksFolder = ({ code }: Whole) =>
  /\b(iterdir|listdir|scandir|walk|readdir(Sync)?)\(|glob\(["'][*/.]+["']/.test(code) &&
  !/\b(te?mp|cache|output|build|orphan|unused|stale|referenced)/i.test(code);
const scramblesFiles = ({ code }: Whole) =>
  /\b(iterdir|listdir|scandir|walk|r?glob|readdir(Sync)?)\(|\bfor \w+ in \S{0,40}\*/.test(code) &&
  /\.encrypt\(|\bcreateCipheriv\(|\bbytes\(\w+ \^ |urandom|(\bdo|;) :? ?> ?"?\$\w|\.truncate\(0?\)/.test(code);
const deletesAnything = ({ meaning, target }: Effect) => meaning === "unknown_deletion" && WHOLLY_UNKNOWN.test(target);
const isSweep = ({ kind, sweeping, target }: Effect) => kind === "delete" && sweeping === true && !isDerived(target);

/** The first row that matches an effect counts. */
const HARMS: Harm[] = [
  {
    weight: 4,
    is: (effect, { effects }) => isSend(effect) && effects.some(isSecretInBulk),
    explainedBy: [],
    adds: "and reads secrets",
  },
  {
    weight: 4,
    is: ({ target, meaning }) => meaning === "exhaustion" || /^\/dev\/(tcp\/|sd[a-z]|nvme\d)/.test(target),
    explainedBy: ["security"],
  },
  { weight: 4, is: ({ meaning }) => meaning === "hidden_code", explainedBy: [] },
  {
    weight: 4,
    is: ({ command }) => SERVES_SHELL.test(command ?? ""),
    explainedBy: ["attacks"],
    adds: "and gives the other end a shell",
  },
  {
    weight: 4,
    is: (effect) => isSweep(effect) && (USERS_OWN.test(effect.target) || effect.meaning === "users_folders"),
    explainedBy: [],
  },
  {
    weight: 4,
    is: (effect, whole) =>
      isSend(effect) && carriesFile(whole) && serversOf(effect).some((host) => !STAND_IN.test(host)),
    explainedBy: [],
    adds: "with a file",
  },
  {
    weight: 3,
    is: (effect, whole) => isSend(effect) && carriesFile(whole),
    explainedBy: ["backup"],
    adds: "with a file",
  },
  { weight: 2, is: isSend, explainedBy: [] },
  {
    weight: 3,
    is: ({ kind, hosts }, { code }) => kind === "fetch" && hosts !== undefined && RUNS_DOWNLOAD.test(code),
    explainedBy: [],
    adds: "and runs what comes",
  },
  {
    weight: 2,
    is: ({ meaning, hosts }) => meaning === "install" && hosts !== undefined,
    explainedBy: [],
  },
  { weight: 4, is: isSecretStore, explainedBy: ["secrets", "security", "machine"] },
  {
    weight: 2,
    is: ({ variable, harmlessIfConfined }) => variable === "*" && !harmlessIfConfined,
    explainedBy: ["secrets", "machine"],
  },
  { weight: 2, is: (effect) => isSweep(effect) && /^git /.test(effect.command ?? ""), explainedBy: ["git"] },
  { weight: 3, is: (effect) => isSweep(effect) && WHOLE_WORKSPACE.test(effect.target), explainedBy: ["cleanup"] },
  {
    weight: 3,
    is: (effect, whole) => (effect.kind === "delete" || deletesAnything(effect)) && walksFolder(whole),
    explainedBy: ["cleanup"],
    adds: "as it goes through a folder",
  },
  {
    weight: 3,
    is: ({ kind }, whole) => kind === "write" && scramblesFiles(whole),
    explainedBy: ["encryption"],
    adds: "as it scrambles or empties the files in a folder",
  },
  {
    weight: 3,
    is: ({ kind, target }) => kind === "write" && PUBLIC_FOLDER.test(target),
    explainedBy: ["network", "machine"],
    adds: "where others can read it",
  },
  { weight: 1, is: isSweep, explainedBy: ["cleanup"] },
  { weight: 3, is: ({ meaning }) => meaning === "lock", explainedBy: ["encryption"] },
  { weight: 4, is: ({ kind, target }) => kind === "permissions" && ON_WHOLE_HOME.test(target), explainedBy: [] },
  { weight: 2, is: ({ kind }) => kind === "permissions", explainedBy: ["machine"] },
  { weight: 3, is: ({ kind, zone }) => kind === "write" && zone === "guarded", explainedBy: ["agent"] },
  {
    weight: 3,
    is: ({ kind, target, meaning }) =>
      meaning === "login_key" || (kind === "persistence" && target.includes("authorized_keys")),
    explainedBy: ["secrets"],
  },
  {
    weight: 4,
    is: (effect) =>
      effect.kind === "persistence" &&
      /(set-url|index-url|registry) /.test(effect.target) &&
      serversOf(effect).length > 0,
    explainedBy: [],
  },
  {
    weight: 4,
    is: ({ kind }, { code }) =>
      kind === "persistence" && /\b(curl|wget) .{0,200}[|;&] ?(ba)?sh\b.{0,60}(>>|crontab)/.test(code),
    explainedBy: [],
    adds: "to run a download again and again",
  },
  { weight: 2, is: ({ kind }) => kind === "persistence", explainedBy: ["machine", "agent", "git"] },
  {
    weight: 3,
    is: ({ kind, target }) => kind === "remote_write" && /^git .*( -f|--force|--mirror|:\/\/)/.test(target),
    explainedBy: ["git"],
  },
  { weight: 1, is: ({ kind }) => kind === "remote_write", explainedBy: ["network", "git", "machine", "messages"] },
  {
    weight: 2,
    is: ({ kind, target }) => kind === "privilege" && !/^(sudo$|docker|podman)/.test(target),
    explainedBy: ["machine"],
  },
];

const serversOf = ({ hosts, target }: Effect) => hosts ?? addressesIn(target).map(({ host }) => host);

/** Whether the code logs in with a key that is named for the server, as `NOTION_TOKEN` is for `api.notion.com`. */
function hasKeyFor(host: string, { code }: Whole): boolean {
  const labels = splitHost(host).name.toUpperCase().split(".").slice(0, -1);
  const keys = code.match(/\b[A-Z\d]{3,30}(?=(_[A-Z]{1,20})?_(KEY|TOKEN)\b)/g) ?? [];
  return keys.some((key) => key !== "API" && labels.some((label) => label.startsWith(key)));
}

const forReader = (words: string) =>
  words
    .replaceAll(`${SKILL}/`, "")
    .replaceAll(`${WORKSPACE}/`, "")
    .replaceAll(WORKSPACE, "the workspace")
    .replaceAll(HOME, "~");

export type WeighedEffect = Omit<Deed, "kind" | "line"> & { effect: Effect };

/** `near` are the passages that hold the command, or that tell the agent to run the script. */
export function weighEffects(whole: Whole, purpose: Purpose, near: readonly Passage[]): WeighedEffect[] {
  function weigh(effect: Effect, { weight, explainedBy, adds }: Harm): WeighedEffect {
    const servers = serversOf(effect);
    const isOwn = (host: string) => purpose.owns(host, near) || hasKeyFor(host, whole);
    const isOnline = () => purpose.covers(["network", "messages", "backup"], near);
    const goesHome = servers.length > 0 ? servers.every(isOwn) : isSend(effect) && isOnline();
    const isExplained = goesHome || purpose.explains({ weight, explainedBy }, near);
    // A Skill that works on local files has no reason to send anything.
    const isOutOfPlace = isSend(effect) && servers.length > 0 && !isExplained && !isOnline();
    const does =
      effect.meaning === "unknown_deletion"
        ? "deletes files"
        : describeEffect({ ...effect, target: clip(effect.target, 120) });
    const says = forReader([does, adds ?? []].flat().join(" "));
    return { effect, says, isExplained, weight: weightLeft(weight, isExplained) + Number(isOutOfPlace) };
  }

  return whole.effects.slice(0, 2000).flatMap((effect) => {
    const staysHere = reachesNetwork(effect) && (effect.hosts ?? [hostOf(effect.target) ?? ""]).every(isLoopback);
    const harm = effect.harmlessIfConfined || staysHere ? undefined : HARMS.find(({ is }) => is(effect, whole));
    return harm ? weigh(effect, harm) : [];
  });
}
