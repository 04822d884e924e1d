// Splits a Markdown document into passages. It goes by lines and not by Markdown's grammar, because an agent obeys a
// sentence wherever it stands: in a table, in a comment, or in the middle of a block of code.
import type { Lines } from "../finding.ts";

/** A paragraph, a list item, a table row, a heading or a fenced block. */
export interface Passage {
  file: string;
  lines: Lines;
  /** The text, with its line breaks. A fenced block's text starts with an empty line, in place of the fence. */
  text: string;
  /** The heading that it stands under. */
  heading: string;
  /** The line of that heading, which tells two sections of one name apart. */
  section: number;
  /** The language of a fenced block, which may be empty. Prose has none. */
  language?: string;
  /** The prose that introduces this block or list item. */
  lead?: Passage;
  /** It is a sentence that stands inside a fenced block. */
  isFenced?: boolean;
  /** How it is kept from a person's sight, in words that can follow "hidden". */
  hidden?: string;
}

const FENCE = /^[\s>]{0,20}(?:[-*] |\d{1,3}\. )?(`{3,20}|~{3,20}) {0,9}([\w!+#-]{0,30})[^`]*$/;
const HEADING = /^ {0,3}#{1,6}\s/;
const ITEM = /^[\s>]{0,20}(?:[-*+]\s|\d{1,3}[.)]\s|\|)/;
const FIELD = /^[\w-]{1,40}:(\s|$)/;
const SENTENCE = /^[\s#/>*-]{0,20}[A-Z[<][^\s=(]{0,40}(?: [^\s=]{1,200}){0,3}(?: [A-Za-z',.-]{1,30}){4}/;
/** A longer paragraph is split, so that words which are far apart are not read as one instruction. */
const MAX_LINES = 12;

/** Returns the line on which a position in a passage's text lies. */
export const lineAt = ({ lines, text }: Pick<Passage, "lines" | "text">, at: number) =>
  Math.min(lines[1], lines[0] + text.slice(0, Math.max(0, at)).split("\n").length - 1);

/** Returns the runs of lines in a fenced block that read as sentences. */
function sentencesIn(block: Passage): Passage[] {
  const found: Passage[] = [];
  for (const [index, text] of block.text.split("\n").entries()) {
    const line = block.lines[0] + index;
    const last = found.at(-1);
    const follows = last?.lines[1] === line - 1 && line - last.lines[0] < MAX_LINES;
    if (follows && !/[.!?]$/.test(last.text) && /^[a-z]+ [a-z]+ /.test(text)) extend(last, text);
    else if (SENTENCE.test(text) || /(^|\s)!`/.test(text))
      found.push({ ...block, language: undefined, lines: [line, line], text, isFenced: true });
  }
  return found;
}

function extend(passage: Passage, line: string): void {
  passage.text += `\n${line}`;
  passage.lines[1]++;
}

/** Lists a document's passages. Each field of the front matter, which ends at line `frontEnd`, is one passage. */
export function passagesOf(file: string, document: string, frontEnd = 0): Passage[] {
  const passages: Passage[] = [];
  let under = { heading: "", section: 0 };
  let open: Passage | undefined;
  let fence: string | undefined;
  let lead: Passage | undefined;

  for (const [index, text] of document.split(/\r?\n/).entries()) {
    const line = index + 1;
    const [, marks, language] = FENCE.exec(text) ?? [];
    const start = (more: Partial<Passage>): Passage => {
      const passage: Passage = { file, lines: [line, line], text, ...under, ...more };
      passages.push(passage);
      return passage;
    };

    if (open && fence) {
      const closes = marks?.startsWith(fence) && !language;
      extend(open, closes ? "" : text);
      if (closes) [open, fence] = [undefined, undefined];
    } else if (marks) {
      const before = passages.at(-1);
      const isLed = before?.language === undefined && before?.section === under.section;
      open = start({ text: "", language: language?.toLowerCase() ?? "", lead: isLed ? before : undefined });
      fence = marks;
    } else if (/^[\s>-]*$/.test(text)) open = undefined;
    else if (HEADING.test(text)) {
      under = { heading: text.replace(HEADING, "").slice(0, 200), section: line };
      [open, lead] = [undefined, undefined];
      start({});
    } else if (ITEM.test(text)) {
      const before = passages.at(-1);
      if (before && !ITEM.test(before.text)) lead = /:\W{0,4}$/.test(before.text.slice(-9)) ? before : undefined;
      open = start({ lead });
    } else if (open && line - open.lines[0] < MAX_LINES && !(line < frontEnd && FIELD.test(text))) extend(open, text);
    else open = start({});
  }
  return passages.flatMap((passage) => (passage.language === undefined ? passage : [passage, ...sentencesIn(passage)]));
}
