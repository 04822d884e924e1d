// Works out which module or function a name in a script refers to.
import { type Call, type Expr, scopeOf } from "./ir.ts";

const MAX_DEPTH = 12;
/** Prefixes and members that only give the same thing a longer name, as in `globalThis.fetch`. */
const REDUNDANT_PARTS = /^(builtins|__builtins__|globalThis|global|window)\.|(?<=^fs)\.promises|\.default\b/g;

/** Returns everything that is assigned to a name, or nothing if the program never declares it. */
export const bindingsOf = ({ name, scope }: Extract<Expr, { kind: "name" }>) => scopeOf(name, scope)?.names.get(name);

/**
 * Returns the dotted names that an expression may stand for, such as `os.system` under any alias. A built-in is its
 * own name.
 */
export function dottedNames(expr: Expr, depth = 0): string[] {
  const deeper = (inner: Expr) => (depth < MAX_DEPTH ? dottedNames(inner, depth + 1) : []);
  switch (expr.kind) {
    case "module":
      return [expr.name];
    case "name":
      // Only an alias is followed, since each turn of x = x.y would otherwise multiply the names.
      return (
        bindingsOf(expr)
          ?.filter((bound) => !startsFrom(bound, expr.name))
          .flatMap(deeper) ?? [expr.name]
      );
    case "member":
      return deeper(expr.of).map((holder) => `${holder}.${expr.name}`.replace(REDUNDANT_PARTS, ""));
    case "either":
      return expr.items.flatMap(deeper);
    default:
      return [];
  }
}

function startsFrom(expr: Expr, name: string): boolean {
  return expr.kind === "member" ? startsFrom(expr.of, name) : expr.kind === "name" && expr.name === name;
}

/** Returns the last word of what is called. For a method, that word is all that the analysis knows. */
export function calledName({ callee }: Call): string {
  return callee.kind === "member" || callee.kind === "name" ? callee.name : "";
}

/** Returns the object whose method is called. */
export const receiverOf = ({ callee }: Call) => (callee.kind === "member" ? callee.of : undefined);
