// Models an input as a graph of cells, with a cell for each value that has to exist. Paths that must be equal share a
// cell, and so do the paths below them. Every other path is left missing, which create each atom on that path false.
import type { Literal, Test } from "./formula.ts";

export interface Cell {
  children: Map<string, Cell>;
  tests: { test: Test; holds: boolean }[];
  /** The cells whose values must differ from this cell's. */
  unlike: Cell[];
  /** The cell that this cell has been merged into. */
  into?: Cell;
}

const newCell = (): Cell => ({ children: new Map(), tests: [], unlike: [] });
const current = (cell: Cell): Cell => (cell.into ? current(cell.into) : cell);

function merge(first: Cell, second: Cell): void {
  const [kept, gone] = [current(first), current(second)];
  if (kept === gone) return;
  gone.into = kept;
  for (const [key, child] of gone.children) {
    const twin = current(kept).children.get(key);
    if (twin) merge(twin, child);
    else current(kept).children.set(key, child);
  }
}

/** Lists the cells, each before the cells below it. Returns undefined if a value would have to contain itself. */
function inOrder(root: Cell): Cell[] | undefined {
  const [open, done] = [new Set<Cell>(), new Set<Cell>()];
  function visit(cell: Cell): boolean {
    if (open.has(cell)) return done.has(cell);
    open.add(cell);
    for (const [key, child] of cell.children) cell.children.set(key, current(child));
    return [...cell.children.values()].every(visit) && Boolean(done.add(cell));
  }
  return visit(root) ? [...done].reverse() : undefined;
}

/** Builds the cells for a set of literals, root first. Returns undefined if a value would have to contain itself. */
export function cellsFor(literals: Literal[]): Cell[] | undefined {
  const root = newCell();

  function cellAt(path: string, create: boolean): Cell | undefined {
    let cell = root;
    for (const key of path.split(".")) {
      if (create && !cell.children.has(key)) cell.children.set(key, newCell());
      const child = cell.children.get(key);
      if (!child) return undefined;
      cell = current(child);
    }
    return cell;
  }

  const cellsOf = ({ atom }: Literal, create: boolean) =>
    [atom.path, atom.kind === "same" ? atom.other : atom.path].map((path) => cellAt(path, create));

  for (const [first, second] of literals.filter(({ holds }) => holds).map((literal) => cellsOf(literal, true)))
    if (first && second) merge(first, second);

  // A value that must be one of some constants may have any path below it. Those paths need cells too, so that they get
  // checked.
  const fixed = new Set(
    literals.flatMap(
      ({ atom, holds }) => (holds && atom.kind === "test" && atom.only && cellAt(atom.path, false)) || [],
    ),
  );
  for (const cell of fixed) for (const child of cell.children.values()) fixed.add(current(child));
  function isFixed(path: string): boolean {
    const holder = path.slice(0, Math.max(0, path.lastIndexOf(".")));
    const cell = holder && cellAt(holder, false);
    return holder !== "" && ((cell && fixed.has(cell)) || isFixed(holder));
  }

  for (const { atom, holds } of literals) {
    const [cell, other] = [atom.path, atom.kind === "same" ? atom.other : atom.path].map((path) =>
      cellAt(path, isFixed(path)),
    );
    if (atom.kind === "test") cell?.tests.push({ test: atom, holds });
    if (atom.kind !== "same" || !cell || !other) continue;
    if (holds) cell.tests.push({ test: { kind: "test", path: atom.path, holds: () => true }, holds });
    else {
      cell.unlike.push(other);
      other.unlike.push(cell);
    }
  }
  return inOrder(root);
}
