// The few values that stand for all that a cell could hold.
import { canonical, type Json } from "../../base/json.ts";
import type { Instant } from "../../base/time.ts";
import { SKILL_SENDER } from "../../protocol/names.ts";
import type { Cell } from "./cells.ts";

/** Every number in a JSON value, at any depth. */
export const numbersIn = (value: Json): number[] =>
  typeof value === "number" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(numbersIn) : [];

/** Returns the marks, with `count` more numbers in each gap between them and beyond each end. */
export function around(marks: number[], count: number): number[] {
  const sorted = [...new Set(marks)].sort((a, b) => a - b);
  const reach = (edge = 0) => Math.max(count + 1, Math.abs(edge) / 1e9);
  const edges = [(sorted[0] ?? 0) - reach(sorted[0]), ...sorted, (sorted.at(-1) ?? 0) + reach(sorted.at(-1))];
  const between = edges.slice(1).flatMap((high, at) => {
    const low = edges[at] ?? high;
    return Array.from({ length: count }, (_, step) => low + ((high - low) * (step + 1)) / (count + 1));
  });
  return [...between, ...sorted];
}

/** The shortest list of constants that a cell's value must be in, if any test limits it to constants. */
export const constantsOf = ({ tests }: Cell) =>
  tests
    .flatMap(({ test, holds }) => (holds && test.only ? [test.only] : []))
    .sort((a, b) => a.length - b.length)
    .at(0);

/** Returns a source of names that no policy mentions. A value that is made with such a name equals nothing else. */
export function createUnusedNames(cells: Cell[]): () => string {
  let mentioned: string | undefined;
  let count = 0;
  return () => {
    mentioned ??= canonical(cells.flatMap(({ tests }) => tests.map(({ test }) => test.mentions ?? [])));
    let name: string;
    do name = ++count === 1 ? "other" : `other${count}`;
    while (mentioned.includes(`${name}"`));
    return name;
  };
}

/**
 * The values to try for a cell with no cells below it. If the cell must differ from other cells, there are enough
 * values to avoid them all.
 */
export function candidatesFor({ tests, unlike }: Cell, now: Instant, unusedName: string): Json[] {
  const items = tests.flatMap(({ test, holds }) => (holds && test.item !== undefined ? [test.item] : []));
  if (items.length > 0) return [items, [...items, unusedName]];

  const isNumber = tests.some(({ test, holds }) => holds && (test.limit ?? test.age) !== undefined);
  if (!isNumber) return [unusedName, SKILL_SENDER + unusedName];
  const marks = tests.flatMap(({ test: { limit, age, mentions = [] } }) =>
    age === undefined ? numbersIn([limit ?? null, ...mentions]) : [now - age, now],
  );
  return around(marks, unlike.length + 1);
}
