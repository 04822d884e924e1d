// Works out the lists of words that a script runs as commands. Unlike other values, these keep their order.
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import type { Trace } from "../engine/trace.ts";
import { type Expr, text } from "./ir.ts";
import { bindingsOf, calledName, dottedNames, receiverOf } from "./names.ts";

/** `None`, `undefined` and a declaration with no value. */
const isNothing = (expr: Expr) => expr.kind === "either" && expr.items.length === 0;

/** Returns the lists that an expression may be, such as a command line that is built up in steps. */
export function listsOf(start: Expr, valuesOf: (expr: Expr) => string[], { spend, paths }: Trace): Expr[][] {
  function lists(expr: Expr, seen: Expr[]): Expr[][] {
    spend();
    const inner = (item: Expr) => (seen.includes(item) ? [] : lists(item, [...seen, item]));
    /** If some of the choices are lists, each of the others stands as a list of one, so that it is judged too. */
    const choose = (choices: Expr[]) => {
      const found = choices
        .filter((choice) => !isNothing(choice) && !seen.includes(choice))
        .map((choice) => ({ choice, made: inner(choice) }));
      if (found.every(({ made }) => made.length === 0)) return [];
      return found.flatMap(({ choice, made }) => (made.length > 0 ? made : [[choice]]));
    };

    switch (expr.kind) {
      case "list":
        return expr.items.reduce<Expr[][]>(
          (heads, item) => {
            const spread = item.kind === "spread" ? item.items.flatMap(inner) : [];
            spend(heads.length * spread.length);
            return heads.flatMap((head) => (spread.length > 0 ? spread : [[item]]).map((tail) => [...head, ...tail]));
          },
          [[]],
        );
      case "index":
        // One of a list of commands, as in `for command in COMMANDS`.
        return paths.confined ? inner(expr.of).flat().flatMap(inner) : [];
      case "either":
        return choose(expr.items);
      case "call": {
        const line = dottedNames(expr.callee)[0] === "shlex.split" ? expr.args[0] : receiverOf(expr);
        return calledName(expr) === "split" && line ? valuesOf(line).map((words) => words.split(/\s+/).map(text)) : [];
      }
      case "concat": {
        const [heads = [], tails = []] = expr.items.map(inner);
        return heads.flatMap((head) =>
          (tails.length > 0 ? tails : [expr.items.slice(1)]).map((tail) => [...head, ...tail]),
        );
      }
      case "name": {
        const bindings = bindingsOf(expr) ?? [];
        const changes = bindings.filter((bound) => bound.kind === "change");
        const originals = choose(bindings.filter((bound) => bound.kind !== "change"));
        if (originals.length > 0 && changes.some(({ appends }) => !appends))
          return [...originals, [text(UNKNOWN_TEXT)]];
        const added = changes.flatMap(({ items }) => items.flatMap((item) => inner(item)[0] ?? [item]));
        // What is appended may be in a branch that does not run, so a whole command is also judged without it.
        const bare = added.length > 0 ? originals.filter((list) => list.length > 1) : [];
        return [...originals.map((list) => [...list, ...added]), ...bare];
      }
      default:
        return [];
    }
  }
  return lists(start, []);
}
