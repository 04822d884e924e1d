// Works out which module or function a name in a script refers to.
import { GIVEN_UP } from "../engine/budget.ts";
import { type Call, type Expr, type Outline, type Scope, scopeOf } from "./ir.ts";

const MAX_DEPTH = 12;
const MAX_WORK = 100_000;
/** Prefixes and members that only give the same thing a longer name, as in `globalThis.fetch`. */
const REDUNDANT_PARTS = /^(builtins|__builtins__|globalThis|global|window)\.|(?<=^fs)\.promises|\.default\b/g;

/** Returns everything that is assigned to a name, or nothing if the program never declares it. */
export const bindingsOf = ({ name, scope }: Extract<Expr, { kind: "name" }>) => scopeOf(name, scope)?.names.get(name);

/**
 * Returns the dotted names that an expression may stand for, such as `os.system` under any alias. A built-in is its
 * own name.
 */
export function dottedNames(start: Expr): string[] {
  /** What each variable gave at each depth. Parameters that feed each other would otherwise take exponential time. */
  const knownForNow = new Map<Expr[], string[][]>();

  let work = 0;

  function namesOf(expr: Expr, depth: number): string[] {
    function deeper(inner: Expr): string[] {
      const names = depth < MAX_DEPTH ? namesOf(inner, depth + 1) : [];
      work += 1 + names.length;
      if (work > MAX_WORK) throw GIVEN_UP;
      return names;
    }
    switch (expr.kind) {
      case "module":
        return [expr.name];
      case "name": {
        const bindings = bindingsOf(expr);
        if (!bindings) return [expr.name];
        const known = rootOf(expr.scope).settledNames ?? knownForNow;
        const byDepth = known.get(bindings) ?? [];
        known.set(bindings, byDepth);
        // Only an alias is followed, since each turn of x = x.y would otherwise multiply the names.
        byDepth[depth] ??= [...new Set(bindings.filter((bound) => !startsFrom(bound, expr.name)).flatMap(deeper))];
        return byDepth[depth];
      }
      case "member":
        return deeper(expr.of).map((holder) => `${holder}.${expr.name}`.replace(REDUNDANT_PARTS, ""));
      case "either":
        return expr.items.flatMap(deeper);
      default:
        return [];
    }
  }
  return namesOf(start, 0);
}

const rootOf = (scope: Scope): Scope => (scope.parent ? rootOf(scope.parent) : scope);

/** Declares that no more values will be given to any name, so that what each stands for can be remembered. */
export function settle({ files }: Outline): void {
  for (const root of files) root.settledNames = new Map();
}

/** Returns the calls of the functions whose dotted names match. */
export const callsTo = ({ calls }: Outline, pattern: RegExp) =>
  calls.filter(({ callee }) => dottedNames(callee).some((name) => pattern.test(name)));

function startsFrom(expr: Expr, name: string): boolean {
  return expr.kind === "member" ? startsFrom(expr.of, name) : expr.kind === "name" && expr.name === name;
}

/** Returns the last word of what is called. For a method, that word is all that the analysis knows. */
export function calledName({ callee }: Call): string {
  return callee.kind === "member" || callee.kind === "name" ? callee.name : "";
}

/** Returns the object whose method is called. */
export const receiverOf = ({ callee }: Call) => (callee.kind === "member" ? callee.of : undefined);
