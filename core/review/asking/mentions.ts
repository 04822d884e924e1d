// Finds the paths, servers and commands that a user has typed, and what their sentence says of each.
import { hostOf } from "../../base/servers.ts";
import { ANSWERED_QUESTION, APPROVED_PLAN } from "../relayed.ts";

export interface Mention {
  kind: "path" | "host" | "command";
  text: string;
  /** `forbids` is for "never touch …", and `deletes` for "remove …". */
  attitude: "names" | "deletes" | "forbids";
}

/** A pasted log can name thousands of things. Only the latest mentions count. */
const MAX_MENTIONS = 400;

const CLAUSE_END = /[.!?;](?:\s+|$)|\n|\s(?:but|instead|then|however)\b/i;
const FORBIDS_WHAT_FOLLOWS =
  /\b(never|avoid|except|without|not(?! (know|understand|think|see|get|forget|found|exist|work|sure))|(do|must|should)n['’]?t(?! (know|understand|think|see|get|forget))|(stay|keep) (out|away)|stop)\b/i;
const FORBIDS_WHAT_CAME_BEFORE =
  /\b(alone|untouched|off[- ]limits|read[- ]only|malicious|(must|should|may)( not|n['’]t| never))\b/i;
const DELETES = /\b(delete|remove|wipe|erase|purge|empty|clear|clean( up| out)?|rm|get rid of)\s+(\S+\s+){0,3}[`"']?$/i;

const QUOTED_OR_WORD = /`([^`]+)`|"([^"]+)"|(?<!\w)'([^']+)'|([^\s`"<>()|,]+)/g;
const FROM_OUTSIDE = /^(\/|~\/|\.\.(\/|$))/;
/**
 * A name with no scheme counts as a server only under these domains. `setup.py`, `run.sh` and `notes.md` are valid
 * names of servers too, and anyone could register them.
 */
const BARE_SERVER =
  /^([a-z\d-]+\.)+(com|org|net|edu|gov|io|dev|app|ai|co|cloud|eu|uk|de|fr|nl|ch|se|no|dk|fi|it|es|ca|au|nz|jp|br|example|test)(:\d+)?(\/|$)/i;

/** Removes the punctuation that follows a name in a sentence, and the line and column of a stack trace. */
const withoutPunctuation = (word: string) => word.replace(/^[[{']/, "").replace(/(?<=[^./])[.:!?'\]}]{1,8}$/, "");

function mentionsInWord(word: string): Omit<Mention, "attitude">[] {
  const isServer = /^[a-z+]+:\/\/|^git@/i.test(word) || BARE_SERVER.test(word);
  const host = isServer
    ? hostOf(word.includes("://") || word.startsWith("git@") ? word : `https://${word}`)
    : undefined;
  if (host) return [{ kind: "host", text: host }];
  return isServer || word === "" ? [] : [{ kind: "path", text: word.replace(/(:\d{1,9}){1,2}$/, "") }];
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
    return [...command, ...words.map(withoutPunctuation).flatMap(mentionsInWord)]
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
  return mentions.slice(-MAX_MENTIONS);
}
