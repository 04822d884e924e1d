// Hermes reads a patch's headers more loosely than other hosts do, and has one of its own for moving a file.

/** Python's `\s` takes in a few control characters that JavaScript's does not. */
const SPACE = String.raw`[\s\x1c-\x1f\x85]`;
const CHANGE = new RegExp(String.raw`^\*\*\*${SPACE}*(Add|Update|Delete|Move)${SPACE}+File:${SPACE}*(.+)`, "s");
const PADDING = new RegExp(`^${SPACE}+|${SPACE}+$`, "g");

const trim = (path: string) => path.replace(PADDING, "");

/** Spells each header in the way that review reads, so that review sees every file which Hermes would change. */
export const inUsualForm = (patch: string) => patch.split("\n").map(usualHeader).join("\n");

function usualHeader(line: string): string {
  const [, change, path = ""] = CHANGE.exec(line) ?? [];
  if (change === undefined) return line;
  if (change !== "Move") return `*** ${change} File: ${trim(path)}`;
  const [, from = path, to = path] = /^(.+?)->(.+)/s.exec(path) ?? [];
  return `*** Delete File: ${trim(from)}\n*** Add File: ${trim(to)}`;
}
