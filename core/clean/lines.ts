// Splits text into lines and joins them again, without changing a character of those that stay.

/** Splits text after each line feed, so that every line keeps its own ending. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Returns text without these lines, which are counted from 1. A byte order mark outlives the first line. */
export function withoutLines(text: string, removed: readonly number[], byteOrderMark = "\ufeff"): string {
  const gone = new Set(removed);
  const kept = linesOf(text).filter((_, at) => !gone.has(at + 1));
  return (gone.has(1) && text.startsWith(byteOrderMark) ? byteOrderMark : "") + kept.join("");
}

/** Joins line numbers, which must be in order, into runs of a first and a last line. */
export function runsOf(numbers: readonly number[]): [first: number, last: number][] {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}
