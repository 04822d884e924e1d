import { type Call, type Expr, scopeOf } from "./ir.ts";

const MAX_DEPTH = 12;
/** Objects through which the same things are reached under a longer name. */
const DETOURS = /^(builtins|__builtins__|globalThis|global|window)\.|(?<=^fs)\.promises|\.default\b/g;

export const bindingsOf = ({ name, scope }: Extract<Expr, { kind: "name" }>) => scopeOf(name, scope)?.names.get(name);

/** What an expression may be, by its dotted name: `os.system`, whatever alias it goes by. A built-in is its own name. */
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
      return deeper(expr.of).map((holder) => `${holder}.${expr.name}`.replace(DETOURS, ""));
    case "either":
      return expr.items.flatMap(deeper);
    default:
      return [];
  }
}

function startsFrom(expr: Expr, name: string): boolean {
  return expr.kind === "member" ? startsFrom(expr.of, name) : expr.kind === "name" && expr.name === name;
}

/** The last word of what is called, which for a method is all that we know of it. */
export function calledName({ callee }: Call): string {
  return callee.kind === "member" || callee.kind === "name" ? callee.name : "";
}

export const receiverOf = ({ callee }: Call) => (callee.kind === "member" ? callee.of : undefined);
