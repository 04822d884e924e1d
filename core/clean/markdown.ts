// Keeps a Markdown file whole when lines are taken out of it. Lines are counted from 0 in this file.

/** The first and the last of a run of lines. */
type Span = [first: number, last: number];

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;
const HEADING = /^\ufeff? {0,3}(#{1,6})(?:\s|$)/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const TABLE_RULE = /^\s*\|[\s:|-]+$/;
const RULE = /^\s*(?:-{3,}|\*{3,}|_{3,})\s*$/;
/** The keys of the front matter without which no host loads a Skill. */
const REQUIRED_KEY = /^["']?(?:name|description)["']?\s*:/;

const isBlank = (line = "") => line.trim() === "";

export const range = (first: number, last: number) =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => first + at);

/** The parts of a file that open on one line and close on another. */
interface Outline {
  frontMatter?: Span;
  fences: Span[];
  comments: Span[];
  /** The lines of the front matter and of the fences, where `#` begins no heading. */
  verbatim: Set<number>;
}

function outlineOf(lines: string[]): Outline {
  const isDelimiter = (line = "") => /^\ufeff?---\s*$/.test(line);
  const end = isDelimiter(lines[0]) ? lines.findIndex((line, at) => at > 0 && isDelimiter(line)) : -1;
  const frontMatter: Span | undefined = end > 0 ? [0, end] : undefined;
  const fences: Span[] = [];
  const comments: Span[] = [];

  /** Returns the first line after `at` that passes, or else the last line of the file. */
  function closing(at: number, closes: (line: string) => boolean): number {
    let last = at + 1;
    while (last < lines.length - 1 && !closes(lines[last] ?? "")) last++;
    return Math.min(last, lines.length - 1);
  }

  for (let at = end + 1; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const first = at;
    const [, opener] = FENCE.exec(line) ?? [];
    if (opener) {
      at = closing(at, (other) => {
        const [, marker = "", rest] = FENCE.exec(other) ?? [];
        return marker.startsWith(opener) && isBlank(rest);
      });
      fences.push([first, at]);
    } else if (line.trimStart().startsWith("<!--") && !line.includes("-->")) {
      at = closing(at, (other) => other.includes("-->"));
      comments.push([first, at]);
    }
  }
  const verbatim = new Set([...(frontMatter ? [frontMatter] : []), ...fences].flatMap((span) => range(...span)));
  return { frontMatter, fences, comments, verbatim };
}

/** A file, and the lines that are to go. Each repair below adds to those lines, or spares some. */
interface Draft extends Outline {
  lines: string[];
  gone: Set<number>;
}

function remove({ gone }: Draft, span: Span): void {
  for (const at of range(...span)) gone.add(at);
}

/** Whether the span had something in it, and now has only blank lines and rules. */
function isEmptied({ lines, gone }: Draft, span: Span): boolean {
  const content = range(...span).filter((at) => !isBlank(lines[at]) && !RULE.test(lines[at] ?? ""));
  return content.length > 0 && content.every((at) => gone.has(at));
}

/** A key goes with all of its value, or stays. A required key stays, but a block of text in it may lose some lines. */
function keepFrontMatterWhole(draft: Draft): void {
  const { lines, gone, frontMatter } = draft;
  if (!frontMatter) return;
  for (const delimiter of frontMatter) gone.delete(delimiter);
  const keys = range(1, frontMatter[1] - 1).filter((at) => /^[^\s-]/.test(lines[at] ?? ""));
  for (const [index, first] of keys.entries()) {
    const entry: Span = [first, (keys[index + 1] ?? frontMatter[1]) - 1];
    const key = lines[first] ?? "";
    if (!range(...entry).some((at) => gone.has(at))) continue;
    const keepsSomeText = /:\s*[|>][+-]?\s*$/.test(key) && !isEmptied(draft, [first + 1, entry[1]]);
    if (!REQUIRED_KEY.test(key)) remove(draft, entry);
    else for (const at of keepsSomeText ? [first] : range(...entry)) gone.delete(at);
  }
}

/** A command that is continued over several lines goes as a whole. */
function removeWholeCommands(draft: Draft): void {
  for (const [opener, closer] of draft.fences) {
    let first = opener + 1;
    for (const at of range(first, closer - 1)) {
      if (/(\\|&&|\|)$/.test(draft.lines[at]?.trimEnd() ?? "") && at < closer - 1) continue;
      if (range(first, at).some((line) => draft.gone.has(line))) remove(draft, [first, at]);
      first = at + 1;
    }
  }
}

/** A fence or a comment goes as a whole if it loses either end, or all that was in it. */
function keepBlocksBalanced(draft: Draft): void {
  for (const [first, last] of [...draft.fences, ...draft.comments])
    if (draft.gone.has(first) || draft.gone.has(last) || isEmptied(draft, [first + 1, last - 1]))
      remove(draft, [first, last]);
}

/** A line such as "Then run:" and the fence that it introduces go together. */
function removeLeadIns(draft: Draft): void {
  const { lines, gone, verbatim } = draft;
  const blocks = paragraphsOf(draft);
  for (const fence of draft.fences) {
    const before = isBlank(lines[fence[0] - 1]) ? fence[0] - 2 : fence[0] - 1;
    if (verbatim.has(before) || !/:[*_]{0,2}$/.test(lines[before]?.trimEnd() ?? "")) continue;
    if (gone.has(before)) remove(draft, fence);
    else if (gone.has(fence[0]) && !HEADING.test(lines[before] ?? "")) remove(draft, blocks[before] ?? fence);
  }
}

/** A table that loses its head is no table, so the head stays unless it is the part that was marked. */
function keepTablesWhole(draft: Draft): void {
  const { lines, gone, verbatim } = draft;
  for (let rule = 1; rule < lines.length; rule++) {
    if (verbatim.has(rule) || !TABLE_RULE.test(lines[rule] ?? "")) continue;
    let last = rule;
    while (lines[last + 1]?.trimStart().startsWith("|")) last++;
    if (gone.has(rule - 1) || isEmptied(draft, [rule + 1, last])) remove(draft, [rule - 1, last]);
    else gone.delete(rule);
    rule = last;
  }
}

/** A heading goes if its section has lost everything. Inner sections come later in the file, so they are seen first. */
function removeOrphanedHeadings(draft: Draft): void {
  const { lines, verbatim } = draft;
  /** By level: the last line of the section that a heading of that level would begin here. */
  const sectionEnds = Array.from({ length: 7 }, () => lines.length - 1);
  for (let at = lines.length - 1; at >= 0; at--) {
    const level = verbatim.has(at) ? undefined : HEADING.exec(lines[at] ?? "")?.[1]?.length;
    if (level === undefined) continue;
    const last = sectionEnds[level] ?? at;
    if (isEmptied(draft, [at + 1, last])) remove(draft, [at, last]);
    sectionEnds.fill(at - 1, level);
  }
}

/** Leaves one blank line where a removal has brought two together, or has taken the only one between two blocks. */
function keepOneBlankLine({ lines, gone, verbatim }: Draft): void {
  for (let first = 0; first < lines.length; first++) {
    if (!gone.has(first)) continue;
    let next = first;
    while (gone.has(next)) next++;
    const [before, after] = [isBlank(lines[first - 1]), isBlank(lines[next])];
    const spare = range(first, next - 1).find((at) => isBlank(lines[at]) && !verbatim.has(at));
    if (before && after) gone.add(next < lines.length ? next : first - 1);
    else if (!before && !after && spare !== undefined) gone.delete(spare);
    first = next;
  }
  gone.delete(-1);
}

const REPAIRS = [
  keepFrontMatterWhole,
  removeWholeCommands,
  keepBlocksBalanced,
  removeLeadIns,
  keepTablesWhole,
  removeOrphanedHeadings,
  keepOneBlankLine,
];

/** Returns the lines to remove, in order, so that the marked ones go as far as they can and the rest is well formed. */
export function linesToRemove(lines: string[], marked: Iterable<number>): number[] {
  const gone = new Set([...marked].filter((at) => at >= 0 && at < lines.length));
  if (gone.size === 0) return [];
  const draft = { ...outlineOf(lines), lines, gone };
  for (const repair of REPAIRS) repair(draft);
  return [...gone].sort((a, b) => a - b);
}

/** By line: the paragraph or list item that it is in. A line of code, a heading and a table's row each stand alone. */
function paragraphsOf({ lines, verbatim }: Pick<Draft, "lines" | "verbatim">): Span[] {
  const standsAlone = (at: number) => verbatim.has(at) || /^\s*(#|\||$)/.test(lines[at] ?? "");
  let current: Span = [0, 0];
  return lines.map((line, at) => {
    if (standsAlone(at) || standsAlone(at - 1) || LIST_ITEM.test(line)) current = [at, at];
    current[1] = at;
    return current;
  });
}

/** Returns the lines of each paragraph, list item or line of code that has a line which passes. */
export function paragraphsWith(lines: string[], passes: (line: string) => boolean): number[] {
  const paragraphs = paragraphsOf({ ...outlineOf(lines), lines });
  return [...new Set(paragraphs.filter((_, at) => passes(lines[at] ?? "")))].flatMap((span) => range(...span));
}
