// Reasons about quorums, apart from the other atoms and not exactly. It checks what one quorum plainly implies about
// another, and then tries the smallest set of reports.
import { equal, isObject, type JsonObject } from "../../base/json.ts";
import { supportersOf } from "../operators.ts";
import type { PredicateOf } from "../predicate.ts";
import type { Literal } from "./formula.ts";

type Quorum = PredicateOf<"quorum">;

const sourcesOf = ({ sources }: Quorum) => sources && [...new Set(sources)];

/** Whether `weak` holds whenever `strong` does. */
function implies(strong: Quorum, weak: Quorum): boolean {
  const outsiders = weak.sources
    ? (sourcesOf(strong)?.filter((id) => !weak.sources?.includes(id)).length ?? Infinity)
    : 0;
  return (
    equal(strong.value, weak.value) &&
    strong.duration_sec <= weak.duration_sec &&
    strong.count - outsiders >= weak.count
  );
}

/**
 * Makes just enough reports for each wanted quorum. To avoid the unwanted quorums, the reports are old, and come from
 * sources that those quorums do not count.
 */
function fewestReports(wanted: Quorum[], unwanted: Quorum[], now: number): JsonObject {
  const reports: JsonObject = {};
  const counts = (id: string) => Number(unwanted.some(({ sources }) => sources?.includes(id)));
  for (const quorum of wanted.toSorted((a, b) => a.duration_sec - b.duration_sec)) {
    const { value, count, duration_sec } = quorum;
    const shorter = unwanted.map((other) => other.duration_sec).filter((other) => other < duration_sec);
    const observed_at = now - (Math.max(0, ...shorter) + duration_sec) / 2;
    const anyone = Array.from({ length: count + Object.keys(reports).length }, (_, at) => `sensor${at + 1}`);
    for (const id of (sourcesOf(quorum) ?? anyone).sort((a, b) => counts(a) - counts(b)))
      if (!Object.hasOwn(reports, id) && supportersOf(quorum, reports, now).length < count)
        reports[id] = { value, observed_at };
  }
  return reports;
}

/**
 * Returns a function that adds reports to an input, so that each quorum among the literals holds or fails as required.
 * Returns "none" if that is impossible, and "unknown" if no way was found.
 */
export function reportsFor(
  literals: Literal[],
): ((input: { state: JsonObject; now: number }) => void) | "none" | "unknown" {
  const byPath = new Map<string, [wanted: Quorum[], unwanted: Quorum[]]>();
  for (const { atom, holds } of literals) {
    if (atom.kind !== "quorum") continue;
    const sides = byPath.get(atom.path) ?? [[], []];
    sides[holds ? 0 : 1].push(atom.of);
    byPath.set(atom.path, sides);
  }

  let isSettled = true;
  for (const [wanted, unwanted] of byPath.values()) {
    const isImpossible = (quorum: Quorum) =>
      (sourcesOf(quorum)?.length ?? Infinity) < quorum.count || unwanted.some((other) => implies(quorum, other));
    if (wanted.some(isImpossible)) return "none";
    const reports = fewestReports(wanted, unwanted, 0);
    const isMet = (quorum: Quorum) => supportersOf(quorum, reports, 0).length >= quorum.count;
    isSettled &&= wanted.every(isMet) && !unwanted.some(isMet);
  }
  if (!isSettled) return "unknown";

  return (input) => {
    for (const [path, [wanted, unwanted]] of byPath) {
      const [, ...keys] = path.split(".");
      const leaf = keys.pop() ?? path;
      const holder = keys.reduce((outer, key) => {
        const inner = outer[key];
        outer[key] = isObject(inner) ? { ...inner } : {};
        return outer[key];
      }, input.state);
      if (wanted.length > 0) holder[leaf] = fewestReports(wanted, unwanted, input.now);
    }
  };
}
