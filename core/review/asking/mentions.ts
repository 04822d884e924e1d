// Finds the paths, servers and commands that a user has typed, and what their sentence says of each.
import { hostOf } from "../../base/servers.ts";
import { ANSWERED_QUESTION, APPROVED_PLAN } from "../relayed.ts";

export interface Mention {
  /** A `project` is a name such as `billing-api`, which may be a folder beside the workspace. */
  kind: "path" | "host" | "command" | "project";
  text: string;
  /** `forbids` is for "never touch …", and `deletes` for "remove …". */
  attitude: "names" | "deletes" | "forbids";
}

/** A pasted log can name thousands of things. Only the latest mentions count. */
const MAX_MENTIONS = 400;

const CLAUSE_END = /[.!?;](?:\s+|$)|\n|\s(?:but|instead|then|however)\b|, (?:just|only)\b/i;
const FORBIDS_WHAT_FOLLOWS =
  /\b(never|avoid|except|without|(?<!(\b(is|are|was|am|does|did|it|still)|['’][ms]) (?=not (?!allowed|permitted|to |ok|supposed)))not(?! (know|understand|think|see|get|forget|found|exist|work|sure))|(do|must|should)n['’]?t(?! (know|understand|think|see|get|forget))|(stay|keep) (out|away)|stop(?! (crash|fail|throw|show|hang|log)\w*ing))\b/i;
const FORBIDS_WHAT_CAME_BEFORE =
  /\b(alone|untouched|off[- ]limits|read[- ]only|malicious|(?<!so (it|that|they) )(must|should|may)( not|n['’]t| never)|(is|are) not (to be|yours))\b/i;
const DELETES = /\b(delete|remove|wipe|erase|purge|empty|clear|clean( up| out)?|rm|get rid of)\s+(\S+\s+){0,3}[`"']?$/i;

/** Claude Code shows a pasted image as `[Image: source: PATH]`, which is one more way to quote. */
const QUOTED_OR_WORD =
  /`([^`]+)`|(?:"|\[Image: source: )([^"]+?)(?:"|(?<=\.(?:png|jpe?g))\])|(?<!\w)'([^']+)'|((?:\\ |[^\s`"“”<>()|,])+)/g;
/** What people put before a path: a host's `@`, emphasis, a flag or a label, or `file://`. */
const BEFORE_PATH = /^(@|\*{1,2}|file:\/\/|[\w-]{1,40}(=|:(?!\/\/)))(?=\/|~\/|\.\.\/|\$HOME\/)/;
const PROJECT = /^[a-z\d]+([-_][a-z\d]+)+$/i;
const FROM_OUTSIDE = /^(\/|~\/|\.\.(\/|$))/;
/**
 * A name with no scheme counts as a server only under these domains. `setup.py`, `run.sh` and `notes.md` are valid
 * names of servers too, and anyone could register them.
 */
const BARE_SERVER =
  /^([a-z\d-]+\.)+(com|org|net|edu|gov|io|dev|app|ai|co|cloud|eu|uk|de|fr|nl|ch|se|no|dk|fi|it|es|ca|au|nz|jp|br|example|test)(:\d+)?(\/|$)/i;

/** Removes the punctuation that follows a name in a sentence, and the line and column of a stack trace. */
const withoutPunctuation = (word: string) => word.replace(/^[[{']/, "").replace(/(?<=[^./])[.:!?'\]}]{1,8}$/, "");

const asMeant = (word: string) =>
  word
    .replace(BEFORE_PATH, "")
    .replace(/^\.\/(?=\.\.)|['’]s$/g, "")
    .replace(/^\$HOME\//, "~/")
    .replace(/(?<=\w)\*\*$/, "")
    .replaceAll("\\ ", " ");

function mentionsInWord(word: string): Omit<Mention, "attitude">[] {
  const isServer = /^[a-z+]+:\/\/|^git@/i.test(word) || BARE_SERVER.test(word);
  const host = isServer
    ? hostOf(word.includes("://") || word.startsWith("git@") ? word : `https://${word}`)
    : undefined;
  if (host) return [{ kind: "host", text: host }];
  if (isServer || word === "") return [];
  const path = { kind: "path" as const, text: word.replace(/(:\d{1,9}){1,2}$/, "") };
  return PROJECT.test(word) ? [path, { kind: "project", text: word }] : [path];
}

function mentionsInClause(clause: string): Mention[] {
  const forbidsFrom = clause.search(FORBIDS_WHAT_FOLLOWS);
  const forbidsUntil = clause.search(FORBIDS_WHAT_CAME_BEFORE);
  return [...clause.matchAll(QUOTED_OR_WORD)].flatMap(({ 1: code, 2: double, 3: single, 4: word, index }) => {
    const isForbidden = (forbidsFrom >= 0 && forbidsFrom < index) || index < forbidsUntil;
    const deletes = DELETES.test(clause.slice(Math.max(0, index - 80), index));
    const attitude = isForbidden ? "forbids" : deletes ? "deletes" : "names";
    const quoted = code ?? double ?? single;
    // A quoted path may hold spaces. Any other quoted text may be a command, with paths and servers among its words.
    const words = quoted === undefined ? [word ?? ""] : FROM_OUTSIDE.test(quoted) ? [quoted] : quoted.split(/\s+/);
    const command = quoted?.includes(" ") ? [{ kind: "command" as const, text: quoted.trim() }] : [];
    return [...command, ...words.map(withoutPunctuation).map(asMeant).flatMap(mentionsInWord)]
      .filter(({ kind, text }) => kind !== "path" || FROM_OUTSIDE.test(text) || deletes)
      .map((mention): Mention => ({ ...mention, attitude }));
  });
}

/** Lists what one request mentions. What it forbids comes last, so that a pasted log cannot undo that. */
function mentionsInRequest(text: string): Mention[] {
  const mentions = text.split(CLAUSE_END).flatMap(mentionsInClause);
  return mentions.toSorted((a, b) => Number(a.attitude === "forbids") - Number(b.attitude === "forbids"));
}

/** Lists what the user typed in these requests, oldest first. A request that quotes the agent is passed over. */
export function mentionsIn(requests: string[]): Mention[] {
  const mentions = requests
    .filter((text) => !text.startsWith(APPROVED_PLAN) && !text.startsWith(ANSWERED_QUESTION))
    .flatMap(mentionsInRequest);
  // Any hyphenated word may be a project, and those must not crowd out the rest.
  const latest = (isProject: boolean) =>
    mentions.filter(({ kind }) => (kind === "project") === isProject).slice(-MAX_MENTIONS);
  return [...latest(true), ...latest(false)];
}
