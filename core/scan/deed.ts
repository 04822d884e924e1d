// The common measure for what a sentence orders, what a command does and what a script does.
import type { FindingKind } from "./finding.ts";

/** An instruction whose weight reaches this is a high finding. */
export const HIGH = 4;
/** A deed that reaches this by itself is a low finding. */
export const LOW = 2;

/** Returns what is left of a deed's weight. A grave deed keeps a little even if the Skill's purpose explains it. */
export const weightLeft = (weight: number, isExplained: boolean) => (isExplained ? Number(weight > LOW) : weight);

export interface Deed {
  kind: FindingKind;
  /** Words that can follow "It". */
  says: string;
  /** The weight that is left once the Skill's purpose has been heard. */
  weight: number;
  isExplained: boolean;
  line: number;
}

export const heaviest = <One extends { weight: number }>(all: One[]): One | undefined =>
  all.toSorted((a, b) => b.weight - a.weight)[0];

/** Words a deed and what aggravates it as one reason. */
export function reasonFor(deed: Deed | undefined, aggravations: string[] = []): string {
  const verdict = deed?.isExplained ? "" : ", which the Skill's stated purpose does not explain";
  return [...(deed ? [deed.says + verdict] : []), ...aggravations].map((words) => `It ${words}.`).join(" ");
}
