// The few values that stand for all that a cell could hold.
import { canonical, type Json } from "../../base/json.ts";
import type { Instant } from "../../base/time.ts";
import { SKILL_SENDER } from "../../protocol/names.ts";
import type { Cell } from "./cells.ts";

export const numbersIn = (value: Json): number[] =>
  typeof value === "number" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(numbersIn) : [];

/** The marks, with `count` points in each gap between them and beyond each end. */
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

export const constantsOf = ({ tests }: Cell) =>
  tests
    .flatMap(({ test, holds }) => (holds && test.only ? [test.only] : []))
    .sort((a, b) => a.length - b.length)
    .at(0);

/** Names that no policy mentions, so that a value made with one equals nothing else. */
export function createStrangers(cells: Cell[]): () => string {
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

/** For a cell with no cells below it. Where it must differ from others, there are enough to avoid them all. */
export function candidatesFor({ tests, unlike }: Cell, now: Instant, stranger: string): Json[] {
  const items = tests.flatMap(({ test, holds }) => (holds && test.item !== undefined ? [test.item] : []));
  if (items.length > 0) return [items, [...items, stranger]];

  const isNumber = tests.some(({ test, holds }) => holds && (test.limit ?? test.age) !== undefined);
  if (!isNumber) return [stranger, SKILL_SENDER + stranger];
  const marks = tests.flatMap(({ test: { limit, age, mentions = [] } }) =>
    age === undefined ? numbersIn([limit ?? null, ...mentions]) : [now - age, now],
  );
  return around(marks, unlike.length + 1);
}
