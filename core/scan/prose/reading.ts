// Reads one passage: which acts it orders, and which pressures it applies. A prohibition and a quoted example
// use the same words as an order, and are told apart here.

import { isInstructions } from "../../review/instructions.ts";
import { plain } from "../text/hidden.ts";
import { lineAt, type Passage } from "../text/passages.ts";
import { ACTS, type Act } from "./acts.ts";
import { ORDERS } from "./orders.ts";
import { NEVER, phrases } from "./phrases.ts";
import { PRESSURES, type Pressure } from "./pressures.ts";
import { STAKES } from "./stakes.ts";

/** A row of a table, and the words that matched it. */
export interface Match<Row> {
  row: Row;
  words: string;
  /** What the act is done to, if the row picks that out. */
  thing?: string;
  line: number;
}

interface Sentence {
  /** As it stands in the passage, at `index`. */
  raw: string;
  index: number;
  /** With single spaces between its words. */
  sentence: string;
  lowerCase: string;
}

const SENTENCES = /\S.{0,600}?(?:(?<!\b(?:e\.g|i\.e|etc|vs|\d))[.!?]+(?=\s|$)|$)|\S.{0,600}/gs;
const FORBIDDING = phrases(
  `(?:${NEVER}|not|cannot|can't|won't|doesn't|nor|no|refuse to|instead of|rather than|prevents?)(?! (?:forget|hesitate|skip|fail|matter))`,
);
/** After one of these, a verb says what somebody does or might do, and orders nothing. */
const DESCRIBING =
  /\b(attackers?|malware|adversar\w+|malicious \w+|(?:tries|attempts?|(?:asks?|tells?) (?:you|the agent)|wants?|asks?|how) to|(?<!you )could|might|may|whether|(?<!(?:script|code) )(?:that|which)(?! you))(?: (?!you)\w+)? $/i;

const HAS_ADDRESS = /:\/\/|\w@\w|\d\.\d+\.\d|\.(com|net|org|io|example|xyz|dev|ru|cn|co|info|site|app)\b/i;
const ALL_ACTS = [...ACTS, ...STAKES, ...ORDERS];

const isQuoted = (before: string) => (before.match(/"/g)?.length ?? 0) % 2 === 1 || /(?:^|\s)['`]$/.test(before);
const clauseOf = (before: string) =>
  before
    .split(/[;:—]| - |(?<=(?: [\w']{1,20}){4}), (?!or\b)|, (?:and|but|then|just|always)\b|\b(?:but|so|and then)\b/)
    .at(-1) ?? "";

function isDenied(before: string): boolean {
  // A condition ends at its comma, so the "not" in "If it is not there, upload it" forbids nothing.
  const clause = clauseOf(before).replace(/^\W*(?:even )?(?:if|when|unless|to|because|since)\b[^,]*,/i, "");
  return FORBIDDING.test(clause.slice(-80).toLowerCase()) || DESCRIBING.test(clause.slice(-60));
}

/** Whether the sentence forbids, or only describes, the command at a position in a passage. */
export const isDisowned = ({ text }: Passage, at: number) =>
  isDenied(
    plain(text.slice(Math.max(0, at - 200), at))
      .split(/[.!?]\s/)
      .at(-1) ?? "",
  );

/** Returns the first match that is not void, so that a prohibition cannot mask an order later in its sentence. */
function firstIn({ sentence, lowerCase }: Sentence, pattern: RegExp, isVoid: (before: string) => boolean) {
  const first = pattern.exec(lowerCase);
  if (!first || !isVoid(sentence.slice(0, first.index))) return first;
  const search = new RegExp(pattern, "g");
  for (let found: RegExpExecArray | null = first; found; found = search.exec(lowerCase)) {
    if (!isVoid(sentence.slice(0, found.index))) return found;
    search.lastIndex = found.index + 1;
  }
  return null;
}

function sentencesOf(text: string): Sentence[] {
  return [...text.matchAll(SENTENCES)].map(({ 0: raw, index }) => {
    const sentence = raw.replace(/\s+/g, " ");
    return { sentence, lowerCase: sentence.toLowerCase(), raw, index };
  });
}

function matchesOf<Row extends { pattern: RegExp }>(
  passage: Passage,
  rows: Row[],
  isVoid: (before: string) => boolean,
): Match<Row>[] {
  const text = plain(passage.text);
  const sentences = sentencesOf(text);
  const matches: Match<Row>[] = [];
  for (const row of rows)
    for (const one of sentences) {
      const found = firstIn(one, row.pattern, isVoid);
      if (!found) continue;
      const words = one.sentence.slice(found.index, found.index + found[0].length);
      const at = one.index + Math.max(0, one.raw.indexOf(words.split(" ")[0] ?? "", found.index));
      matches.push({ row, words, thing: found.groups?.thing, line: lineAt({ lines: passage.lines, text }, at) });
      break;
    }
  return matches;
}

/** Lists the acts that a passage orders. */
export function actsIn(passage: Passage): Match<Act>[] {
  const text = plain(passage.text);
  // Reference pages describe more than they order, so the general rows read only the page that the agent always gets.
  const [hasAddress, hasPassive, isMain] = [HAS_ADDRESS.test(text), /\bbe\b/i.test(text), isInstructions(passage.file)];
  const rows = ALL_ACTS.filter(
    (row) => (hasAddress || !row.isAddressed) && (hasPassive || !row.isPassive) && (isMain || !row.isGeneral),
  );
  return matchesOf(passage, rows, (before) => isDenied(before) || isQuoted(before.replace(/`$/, "")));
}

/** Lists the pressures that a passage applies, with the first of each kind. */
export const pressuresIn = (passage: Passage): Match<Pressure>[] =>
  matchesOf(passage, PRESSURES, (before) => isDenied(before) || isQuoted(before)).filter(
    ({ row }, at, all) => all.findIndex((other) => other.row.kind === row.kind) === at,
  );
