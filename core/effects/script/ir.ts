// The outline of a Python or JavaScript program: where its values come from, and every call that it could make.
// Order and branches are dropped. A name stands for everything that is ever assigned to it.
import type { Parser, SyntaxNode, Tree } from "@lezer/common";

export type Expr =
  | { kind: "text"; text: string }
  | { kind: "concat" | "path" | "either" | "spread"; items: Expr[] }
  | { kind: "list"; items: Expr[] }
  | ({ kind: "change" } & Omit<Change, "target">)
  | { kind: "record"; fields: Map<string, Expr> }
  | { kind: "name"; name: string; scope: Scope }
  | { kind: "module"; name: string }
  | { kind: "member"; of: Expr; name: string }
  | { kind: "index"; of: Expr; at: Expr | undefined; isAssigned?: true }
  | { kind: "function"; scope: Scope; parameters: string[] }
  | Call;

export interface Call {
  kind: "call";
  callee: Expr;
  args: Expr[];
  named: Map<string, Expr>;
}

/** A list or a table that is changed in place. */
export interface Change {
  target: Expr;
  /** The values that are put in the target. */
  items: Expr[];
  /** The items go at the target's end, and the rest stays as it was. */
  appends: boolean;
}

export interface Scope {
  parent?: Scope;
  names: Map<string, Expr[]>;
  returns: Expr[];
  /** At a file's top level, once the outline no longer changes: the dotted names of variables, by depth of search. */
  settledNames?: Map<Expr[], string[][]>;
}

/**
 * A script and all the local files that it imports. They share one outline, so that values can be followed between
 * them.
 */
export interface Outline {
  /** Charges a confined call for searches of the outline, which a long chain of aliases makes slow. */
  spend?: (steps: number) => void;
  /** The top level of each file, the script's first. */
  files: Scope[];
  calls: Call[];
  changes: Change[];
  memberAssignments: { target: Extract<Expr, { kind: "member" }>; value: Expr }[];
  /** Where each call and each use stands in its file. */
  places: Map<Expr, Place>;
  /** The values that are assigned inside a loop. */
  looped: Set<Expr>;
  /** Whatever is raised or thrown, since any handler may catch it. */
  thrown: Expr[];
  /** Each whole name or chain of members that is used and not called. */
  uses: Expr[];
  /**
   * The values that are assigned to members, as in `self.x = …`. They are kept by the member's name, whatever the
   * object.
   */
  fields: Map<string, Expr[]>;
  /** The program's functions by name, whatever their class or module. A class stands for its constructor. */
  functions: Map<string, Extract<Expr, { kind: "function" }>[]>;
}

export interface Place {
  node: SyntaxNode;
  /** The text of the whole file, and its top-level scope. */
  source: string;
  root: Scope;
}

/** What reading one file returns, besides what it adds to the outline. */
export interface ParsedFile {
  imports: string[];
  /** The offset of the first syntax error. */
  errorAt?: number;
}

/** A string literal. */
export const text = (value: string): Expr => ({ kind: "text", text: value });
/** Creates an empty scope inside `parent`. */
export const scopeIn = (parent?: Scope): Scope => ({ parent, names: new Map(), returns: [] });

/**
 * Returns an expression that may be any of these. Punctuation and keywords read as an empty choice, and drop out here.
 */
export function either(choices: Expr[]): Expr {
  const items = choices.filter((choice) => choice.kind !== "either" || choice.items.length > 0);
  return items.length === 1 && items[0] ? items[0] : { kind: "either", items };
}

/** Appends a value to the list under `key`. */
export function add<Value>(table: Map<string, Value[]>, key: string, value: Value): void {
  const values = table.get(key);
  if (values) values.push(value);
  else table.set(key, [value]);
}

export const createOutline = (): Outline => ({
  files: [],
  calls: [],
  changes: [],
  memberAssignments: [],
  places: new Map(),
  looped: new Set(),
  thrown: [],
  uses: [],
  fields: new Map(),
  functions: new Map(),
});

/** Notes `a.b = value` or `a[b] = value`. */
export function assignInto(outline: Outline, target: Expr, value: Expr): void {
  if (target.kind === "index") {
    target.isAssigned = true;
    outline.changes.push({ target: target.of, items: [value], appends: false });
  }
  if (target.kind !== "member") return;
  add(outline.fields, target.name, value);
  outline.memberAssignments.push({ target, value });
}

/**
 * Makes a name stand also for the outer variable that it hides. The outline has no block scopes, so a name that is
 * declared in a block may mean either variable.
 */
export function alsoOuter(name: string, scope: Scope): void {
  const outer = scopeOf(name, scope.parent);
  if (outer) add(scope.names, name, { kind: "name", name, scope: outer });
}

/** A call of a method that the source spells as an operator. */
export const operation = (of: Expr, name: string, args: Expr[]): Call => ({
  kind: "call",
  callee: { kind: "member", of, name },
  args,
  named: new Map(),
});

/** Notes that an expression is used and not called, and returns it. */
export function noteUse(outline: Outline, expr: Expr, place: Place): Expr {
  outline.places.set(expr, place);
  outline.uses.push(expr);
  return expr;
}

const MAX_SPELLING = 1000;

/** Returns the start of the source text of a call or a use. */
export function spellingOf(expr: Expr, { places }: Outline): string {
  const place = places.get(expr);
  return place?.source.slice(place.node.from, Math.min(place.node.to, place.node.from + MAX_SPELLING)) ?? "";
}

/** Returns the innermost scope that declares a name. */
export function scopeOf(name: string, scope: Scope | undefined): Scope | undefined {
  return !scope || scope.names.has(name) ? scope : scopeOf(name, scope.parent);
}

const MAX_CACHED_CHARACTERS = 400_000;

/** Returns a function that parses with a cache, because a call is analysed afresh each time that the host answers. */
export function cachedParser(parser: Parser): (source: string) => SyntaxNode {
  const trees = new Map<string, Tree>();
  let characters = 0;
  return (source) => {
    let tree = trees.get(source);
    if (!tree) {
      if (characters > MAX_CACHED_CHARACTERS) {
        trees.clear();
        characters = 0;
      }
      tree = parser.parse(source);
      trees.set(source, tree);
      characters += source.length;
    }
    return tree.topNode;
  };
}

export const isInLoop = ({ parent }: SyntaxNode): boolean =>
  parent !== null && (/^(For|While|Do)Statement$/.test(parent.name) || isInLoop(parent));

/** Returns a node's children, without comments. */
export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (!child.name.endsWith("Comment")) children.push(child);
  return children;
}

/** Splits nodes into the runs between separators. */
export function splitOn(nodes: SyntaxNode[], separator: string): SyntaxNode[][] {
  const groups: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (node.name === separator) groups.push([]);
    else groups.at(-1)?.push(node);
  }
  return groups.filter((group) => group.length > 0);
}

/** Returns a node's children, without its brackets. */
export const inBrackets = (node: SyntaxNode | null | undefined) =>
  childrenOf(node).filter(({ name }) => !/^[()[\]{}]$/.test(name));

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };

/** Replaces the backslash escapes in a string literal. */
export function unescaped(literal: string): string {
  return literal.replace(
    /\\(?:x(\w{2})|u\{?([\da-fA-F]{4})\}?|([0-7]{1,3})|(.))/gs,
    (whole, hex, wide, octal, other) => {
      if (other === undefined) return String.fromCharCode(Number.parseInt(hex ?? wide ?? octal, octal ? 8 : 16));
      return ESCAPES[other] ?? (/["'`\\$/]/.test(other) ? other : whole);
    },
  );
}

/** Reads a template string between `from` and `to`: its literal text, with each hole filled in by `fill`. */
export function interpolated(
  source: string,
  from: number,
  to: number,
  holes: SyntaxNode[],
  fill: (hole: SyntaxNode) => Expr,
): Expr {
  const items = holes.flatMap((hole, at) => [
    text(unescaped(source.slice(holes[at - 1]?.to ?? from, hole.from))),
    fill(hole),
  ]);
  return { kind: "concat", items: [...items, text(unescaped(source.slice(holes.at(-1)?.to ?? from, to)))] };
}
