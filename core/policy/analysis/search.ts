// Finds a request of which a formula is true, or shows that there is none.
import type { Formula, Literal } from "./formula.ts";
import { type Witness, witnessFor } from "./witness.ts";

/** Steps for one question. They are counted and not timed, so that an answer is the same on every machine. */
const STEPS = 1_500_000;

type FileInfo = Witness | "none" | "unknown";

class Exhausted extends Error {}

export function createBudget(steps = STEPS): (cost?: number) => void {
  let left = steps;
  return (cost = 1) => {
    left -= cost;
    if (left < 0) throw new Exhausted();
  };
}

function pathsIn(formula: Formula): string[] {
  if (!("atom" in formula)) return ("all" in formula ? formula.all : formula.any).flatMap(pathsIn);
  return formula.atom.kind === "same" ? [formula.atom.path, formula.atom.other] : [formula.atom.path];
}

/** What must hold, and the choices that are left. */
function split(formula: Formula, literals: Literal[] = [], choices: Formula[][] = []) {
  if ("atom" in formula) literals.push(formula);
  else if ("any" in formula && formula.any.length !== 1) choices.push(formula.any);
  else for (const part of "all" in formula ? formula.all : formula.any) split(part, literals, choices);
  return { literals, choices };
}

/** `cost` is what it took to build the formula. */
export function search(formula: Formula, spend = createBudget(), cost = 0): FileInfo {
  function explore(next: Formula, settled: Literal[], waiting: Formula[][]): FileInfo {
    const added = split(next);
    const literals = [...settled, ...added.literals];
    const found = witnessFor(literals, spend);
    const choices = [...added.choices, ...waiting];
    if (found === "none" || choices.length === 0) return found;

    // A choice that bears on what was just assumed is the likeliest to refute it, and so to spare the others.
    const touched = new Set(next === formula ? [] : pathsIn(next));
    const bears = (options: Formula[]) => options.flatMap(pathsIn).some((path) => touched.has(path));
    const at = added.choices.length > 0 ? 0 : Math.max(0, choices.findIndex(bears));
    let outcome: FileInfo = "none";
    for (const option of choices[at] ?? []) {
      const deeper = explore(option, literals, choices.toSpliced(at, 1));
      if (typeof deeper === "object") return deeper;
      if (deeper === "unknown") outcome = deeper;
    }
    return outcome;
  }

  try {
    spend(cost);
    return explore(formula, [], []);
  } catch (error) {
    if (error instanceof Exhausted) return "unknown";
    throw error;
  }
}
