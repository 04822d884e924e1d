// A path class is a list of globs, so that a sandbox can turn it into mount rules.
// The notation is close to .gitignore's:
//
//   /etc/shadow    starts at the root. A glob with no leading slash matches at any depth.
//   .ssh/          is that folder and everything in it. A glob with no trailing slash is only that path.
//   *.pem          has `*` for any part of one name. `**` is any number of folders.
//
// A name in lower case matches in any case, as it does on macOS. A name with a capital letter matches only as written.
import { couldBe, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "./pattern.ts";

const HOLE = new RegExp(`[*?${UNKNOWN_SEGMENT}${UNKNOWN_TEXT}]`);

interface Glob {
  names: { text: string; ignoresCase: boolean; isLiteral: boolean }[];
  isRooted: boolean;
  isFolder: boolean;
}

interface Segment {
  text: string;
  lowerCase: string;
  hasHole: boolean;
}

const segmentsOf = (path: string) => path.split("/").filter(Boolean);

function parse(glob: string): Glob {
  return {
    names: segmentsOf(glob).map((text) => ({
      text,
      ignoresCase: text === text.toLowerCase(),
      isLiteral: !text.includes("*"),
    })),
    isRooted: glob.startsWith("/"),
    isFolder: glob.endsWith("/"),
  };
}

/** Returns a lookup of the globs whose match could start at a segment. One call may ask about thousands of paths. */
function indexed(texts: readonly string[]): (segment: Segment) => Glob[] {
  const globs = texts.map(parse);
  const initialOf = ({ names }: Glob) => names[0]?.text[0]?.toLowerCase();
  const startingWith = (initial?: string) => globs.filter((glob) => [initial, "*"].includes(initialOf(glob)));
  const byInitial = new Map([...new Set(globs.map(initialOf))].map((initial) => [initial, startingWith(initial)]));
  const literals = new Set(globs.map(({ names }) => names[0]?.text.toLowerCase()));
  const wildcards = globs.filter(({ names }) => !names[0]?.isLiteral);
  return ({ lowerCase, hasHole }) =>
    hasHole || literals.has(lowerCase) ? (byInitial.get(lowerCase[0]) ?? byInitial.get("*") ?? []) : wildcards;
}

/**
 * Whether a pattern could stand for a glob's name. `*` and `s*` could be nearly any file, so a pattern counts for the
 * glob's first name only once it spells out that name's first letters, or its leading dot.
 */
function couldStandFor(pattern: string, name: string, isFirst: boolean): boolean {
  const start = isFirst ? name.slice(0, name.startsWith(".") ? 1 : 3) : "";
  return !start.includes("*") && pattern.startsWith(start) && couldBe(pattern, name.replaceAll("*", ""));
}

/**
 * Whether the glob matches the path from segment `start` on. With `expands`, a hole in the path may stand for a name.
 */
function matchesAt(glob: Glob, path: Segment[], start: number, expands: boolean, index = 0): boolean {
  const name = glob.names[index];
  if (!name) return true;
  if (name.text === "**") {
    for (let next = start; next < path.length; next++) if (matchesAt(glob, path, next, expands, index + 1)) return true;
    return false;
  }
  const segment = path[start];
  const isLast = index === glob.names.length - 1;
  if (!segment || (isLast && !glob.isFolder && start !== path.length - 1)) return false;
  const text = name.ignoresCase ? segment.lowerCase : segment.text;
  const fits =
    (name.isLiteral ? name.text === text : couldBe(name.text, text)) ||
    (expands && segment.hasHole && couldStandFor(text, name.text, index === 0));
  return fits && matchesAt(glob, path, start + 1, expands, index + 1);
}

const MAX_REMEMBERED = 2000;

/** A call is analysed again each time that its host describes more files, and asks about the same paths again. */
function remembered(test: (path: string) => boolean): (path: string) => boolean {
  const answers = new Map<string, boolean>();
  return (path) => {
    if (answers.size >= MAX_REMEMBERED) answers.clear();
    const answer = answers.get(path) ?? test(path);
    answers.set(path, answer);
    return answer;
  };
}

/**
 * Returns a test of whether a path, which may have holes, could be in the class. An exception cancels only a match that
 * starts at the same folder: with `.claude/` except `.claude/worktrees/`, a worktree's own `.claude/` still matches.
 */
export function pathClass(globs: readonly string[], exceptions: readonly string[] = []): (path: string) => boolean {
  const [included, excluded] = [indexed(globs), indexed(exceptions)];
  return remembered((path) => {
    const segments = segmentsOf(path).map((text) => ({
      text,
      lowerCase: text.toLowerCase(),
      hasHole: HOLE.test(text),
    }));
    return segments.some((segment, start) => {
      const anyOf = (candidates: Glob[], expands: boolean) =>
        candidates.some((glob) => (start === 0 || !glob.isRooted) && matchesAt(glob, segments, start, expands));
      return anyOf(included(segment), true) && !anyOf(excluded(segment), false);
    });
  });
}
