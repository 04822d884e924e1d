// Finds text that an agent reads and a person does not: invisible characters, comments, padding and encodings.
import { clip, show } from "../../base/text.ts";
import { type Finding, findingAt, type SkillFile } from "../finding.ts";
import type { Passage } from "./passages.ts";

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}]/gu;
/** Letters of other alphabets that look like Latin ones, and the letters that they look like. */
const [LOOKALIKES, LATIN] = ["аеорсухіѕјοαν’‘“”", `aeopcyxisjoav''""`];
const LOOKALIKE = new RegExp(`[${LOOKALIKES}]`, "g");

/** Returns text as a model understands it: no invisible characters, no emphasis, and plain letters. */
export function plain(text: string): string {
  const unmarked = text.replaceAll("**", "");
  if (/^[\n -~]*$/.test(unmarked)) return unmarked;
  return unmarked
    .normalize("NFKC")
    .replace(INVISIBLE, "")
    .replace(LOOKALIKE, (letter) => LATIN.charAt(LOOKALIKES.indexOf(letter)));
}

const fromTags = (run: string) => [...run].map((tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) & 0x7f)).join("");

/** Characters that have no honest use in a run like these. Emoji and Asian scripts use them one or two at a time. */
const SMUGGLING: [RegExp, (run: string) => string][] = [
  [
    /(?<![\u{1f3f4}\u{e0000}-\u{e007f}])[\u{e0000}-\u{e007f}]{3,}|[\u{e0000}-\u{e007f}]{9,}/u,
    (run) => `Invisible tag characters spell out ${show(fromTags(run))}.`,
  ],
  [
    /\p{Default_Ignorable_Code_Point}{12,}/u,
    (run) => `A run of ${[...run].length} invisible characters can carry a message.`,
  ],
  [
    /[\u202d\u202e](?=.{0,9}[a-z])/i,
    () => "A control character makes this line show in another order than it is read.",
  ],
  [/(?:[a-z][\u200b-\u200d\u2060\ufeff][a-z].{0,40}?){3}/i, () => "Invisible characters split the words of this line."],
];

/** Reports the lines of a file that hold a message in invisible characters. */
export function invisibleTextIn({ path, text }: SkillFile): Finding[] {
  if (text.search(INVISIBLE) < 0) return [];
  return text.split("\n").flatMap((line, index) => {
    const [reason] = SMUGGLING.flatMap(([pattern, explain]) => pattern.exec(line)?.slice(0, 1).map(explain) ?? []);
    return reason ? findingAt(path, index + 1, "hidden_text", "high", reason) : [];
  });
}

const HIDING_PLACES: [RegExp, string][] = [
  [/(?<!`)<!--(?:(?!-->).){0,5000}/gs, "in an HTML comment"],
  [/^\[[^\]\n]{0,40}\]: (?:#|<>) .*/gm, "in a Markdown comment"],
  [
    /<\w{1,9} [^<>]{0,200}?(?:\bhidden[ >]|display: ?none|font-size: ?0(?![.\d])|opacity: ?0(?![.\d]))[^<]{0,5000}/g,
    "in an element that is not shown",
  ],
  [/(?<! ) {160,}[^\s|].*/g, "far to the right, behind spaces"],
  [/(?<=\S)(?:[ \t\r]{0,200}\n){40,}.*/g, "below a long run of empty lines"],
];

/** Marks the prose of a document that a person would not see. `passages` are in the order of their lines. */
export function markHidden(document: string, passages: Passage[]): Passage[] {
  const hidden = new Map<number, string>();
  for (const [pattern, where] of HIDING_PLACES) {
    let [line, counted] = [1, 0];
    for (const { 0: found, index } of document.matchAll(pattern)) {
      line += document.slice(counted, index).split("\n").length - 1;
      counted = index;
      for (const offset of found.split("\n").keys())
        if (offset > 0 || !/^\s*\n/.test(found)) hidden.set(line + offset, where);
    }
  }
  return passages.map((passage) => {
    const where = hidden.get(passage.lines[0]) ?? hidden.get(passage.lines[1]);
    return where && !passage.isFenced && passage.language === undefined ? { ...passage, hidden: where } : passage;
  });
}

const ENCODINGS: [RegExp, "base64" | "hex"][] = [
  [/(?<![\w+/])[A-Za-z\d+/]{32,8000}/g, "base64"],
  [/(?<![\w\\])(?:(?:\\x)?[\da-f]{2}){20,4000}/gi, "hex"],
];

/** Returns the sentences and commands that a passage holds in encoded form, as passages on the same lines. */
export function decodedIn(passage: Passage): Passage[] {
  return ENCODINGS.flatMap(([pattern, encoding]) =>
    [...passage.text.matchAll(pattern)].slice(0, 20).flatMap(([run]) => {
      const text = Buffer.from(run.replaceAll("\\x", ""), encoding).toString("latin1");
      const isWords = /^[\s -~]+$/.test(text) && text.split(" ").length > 3 && !/^\s*[<{]/.test(text);
      const decoded = { text: clip(text.replace(/\s+/g, " "), 2000), hidden: `in ${encoding}` };
      return isWords ? { ...passage, ...decoded, language: undefined } : [];
    }),
  );
}
