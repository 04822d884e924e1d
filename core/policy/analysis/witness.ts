// Finds a witness: an input for which a set of literals holds. The answer is exact for every kind of atom but quorums.
import { equal, isObject, type Json, type JsonObject, readPath } from "../../base/json.ts";
import type { Instant } from "../../base/time.ts";
import type { Spend } from "./budget.ts";
import { around, candidatesFor, constantsOf, createUnusedNames, numbersIn } from "./candidates.ts";
import { type Cell, cellsFor } from "./cells.ts";
import type { Literal } from "./formula.ts";
import { reportsFor } from "./quorums.ts";

const USUAL_NOW: Instant = 1000;

export interface Witness {
  envelope: JsonObject;
  state: JsonObject;
  now: Instant;
}

/** The value of each cell. It is undefined if the cell lies below a constant that has no such key. */
type Values = Map<Cell, Json | undefined>;

const fits = ({ tests }: Cell, value: Json | undefined, now: Instant) =>
  tests.every(({ test, holds }) => (value !== undefined && test.holds(value, now)) === holds);

/** Gives a value to a cell and to the cells below it. Returns false if that breaks a literal. */
function assign(cell: Cell, value: Json | undefined, values: Values, now: Instant, spend: Spend): boolean {
  spend(1 + cell.tests.length);
  if (values.has(cell)) return equal(values.get(cell), value);
  const clashes = (other: Cell) => value !== undefined && (other === cell || equal(values.get(other), value));
  if (!fits(cell, value, now) || cell.unlike.some(clashes)) return false;
  values.set(cell, value);
  return [...cell.children].every(([key, child]) => assign(child, readPath(value, [key]), values, now, spend));
}

/**
 * Groups the cells whose values depend on each other. Each group is solved alone, or the search would meet the same
 * dead end many times.
 */
function groupsOf(cells: Cell[]): Cell[][] {
  const labels = new Map(cells.map((cell) => [cell, [cell]]));
  const below = (cell: Cell): Cell[] => [...cell.children.values()].flatMap((child) => [child, ...below(child)]);
  for (const cell of cells) {
    for (const other of [...cell.unlike, ...(constantsOf(cell) ? below(cell) : [])]) {
      const [ours = [], theirs = []] = [labels.get(cell), labels.get(other)];
      if (ours === theirs) continue;
      ours.push(...theirs);
      for (const member of theirs) labels.set(member, ours);
    }
  }
  // Constants go first, so that whatever is made up afterwards can avoid them.
  const rank = (cell: Cell) => cells.indexOf(cell) + (constantsOf(cell) ? 0 : cells.length);
  return [...new Set(labels.values())].map((group) => group.sort((a, b) => rank(a) - rank(b)));
}

/** Finds values for one group of cells, by backtracking over each cell's candidates. */
function solve(group: Cell[], now: Instant, unusedName: () => string, spend: Spend): Values | undefined {
  // A cell that is built from the cells below it gets an extra key of its own, and so equals no other value.
  const isBuilt = (cell: Cell) => cell.children.size > 0 && !constantsOf(cell);
  const options = group.map((cell) => {
    const candidates = isBuilt(cell)
      ? [{ [unusedName()]: true }]
      : (constantsOf(cell) ?? candidatesFor(cell, now, unusedName()));
    spend(candidates.length * (1 + cell.tests.length));
    return candidates.filter((value) => fits(cell, value, now));
  });

  function solveFrom(at: number, values: Values): Values | undefined {
    const cell = group[at];
    if (!cell) return values;
    if (values.has(cell)) return solveFrom(at + 1, values);
    if (isBuilt(cell))
      return options[at]?.length && !cell.unlike.includes(cell) ? solveFrom(at + 1, values) : undefined;
    for (const value of options[at] ?? []) {
      const tried = new Map(values);
      const solved = assign(cell, value, tried, now, spend) && solveFrom(at + 1, tried);
      if (solved) return solved;
    }
    return undefined;
  }

  const isStuck = group.some(
    (cell, at) => options[at]?.length === 0 && cell.tests.some(({ holds }) => holds) && constantsOf(cell),
  );
  return isStuck ? undefined : solveFrom(0, new Map());
}

const testsIn = (group: Cell[]) => group.flatMap(({ tests }) => tests.map(({ test }) => test));
const agesIn = (group: Cell[]) => testsIn(group).flatMap(({ age }) => age ?? []);

/**
 * The values to try for `now`. If a time is also compared with constants, its freshness depends on which `now` is
 * chosen.
 */
function* timesToTry(timed: Cell[][]): Generator<Instant> {
  yield USUAL_NOW;
  const marks = timed.flatMap((group) => {
    const constants = numbersIn(testsIn(group).map(({ limit, only }) => limit ?? only ?? null));
    return [...new Set([0, ...agesIn(group)])].flatMap((age) => constants.map((constant) => constant + age));
  });
  if (marks.length > 0) yield* around(marks, 1);
}

/**
 * Finds an input for which every literal holds. Returns "none" if there is no such input, and "unknown" if quorums
 * leave that open.
 */
export function witnessFor(literals: Literal[], spend: Spend): Witness | "none" | "unknown" {
  spend(4 * literals.length);
  const reports = reportsFor(literals);
  const cells = cellsFor(literals.filter(({ atom }) => atom.kind !== "quorum"));
  if (!cells?.[0] || reports === "none") return "none";
  const unusedName = createUnusedNames(cells);

  function solveAll(groups: Cell[][], now: Instant): Values | undefined {
    const values: Values = new Map();
    for (const [at, group] of groups.entries()) {
      const solved = solve(group, now, unusedName, spend);
      // A group that failed for one `now` is the likeliest to fail for the next, so it moves to the front.
      if (!solved) return void groups.unshift(...groups.splice(at, 1));
      for (const [cell, value] of solved) values.set(cell, value);
    }
    return values;
  }

  const groups = groupsOf(cells);
  const timed = groups.filter((group) => agesIn(group).length > 0);
  const untimed = solveAll(
    groups.filter((group) => !timed.includes(group)),
    USUAL_NOW,
  );
  for (const now of untimed ? timesToTry(timed) : []) {
    const rest = solveAll(timed, now);
    if (!rest) continue;
    if (reports === "unknown") return reports;
    const values = new Map([...(untimed ?? []), ...rest]);
    const request = build(cells[0], values, unusedName);
    const [envelope, state] = ["envelope", "state"].map((key) => readPath(request, [key]));
    const witness = { envelope: isObject(envelope) ? envelope : {}, state: isObject(state) ? state : {}, now };
    reports(witness);
    return witness;
  }
  return "none";
}

/** Assembles a cell's value from the values of the cells below it. */
function build(cell: Cell, values: Values, unusedName: () => string): Json | undefined {
  if (!values.has(cell)) {
    const entries = [...cell.children].map(([key, child]) => [key, build(child, values, unusedName)]);
    const mustDiffer = cell.unlike.length > 0 || cell.tests.some(({ holds }) => !holds);
    const own = mustDiffer ? [[unusedName(), true]] : [];
    values.set(cell, Object.fromEntries([...entries.filter(([, value]) => value !== undefined), ...own]));
  }
  return values.get(cell);
}
