// Reads a confined script's roundabout calls as the plain calls that they are.
import { isExact } from "../engine/pattern.ts";
import type { Call, Expr } from "./ir.ts";
import { bindingsOf, calledName, dottedNames } from "./names.ts";
import type { Values } from "./values.ts";

/** These call their first argument, or their `target`, with the other arguments or with their items. */
const CALLS_BACK = /^(map|imap|submit|register|partial|to_thread|Thread|Process)$/;

/** `getattr(os, "system")(…)` and `os["system"](…)`. */
function lookedUp({ callee }: Call, values: Values): Expr | undefined {
  const isLookup = callee.kind === "call" && calledName(callee) === "getattr";
  const [of, key] = isLookup ? callee.args : callee.kind === "index" ? [callee.of, callee.at] : [];
  const [name, ...others] = values.of(key);
  return of && name && isExact(name) && others.length === 0 ? { kind: "member", of, name } : undefined;
}

/** `run(…)`, after `run = promisify(exec)`. */
function promisified({ callee }: Call): Expr | undefined {
  const [made] = callee.kind === "name" ? (bindingsOf(callee) ?? []) : [callee];
  return made?.kind === "call" && calledName(made) === "promisify" ? made.args[0] : undefined;
}

/** `isListed` says whether the library has a handler for a dotted name. */
export function plainCall(call: Call, values: Values, isListed: (name: string) => boolean): Call {
  const [first, ...rest] = call.args;
  const callback = CALLS_BACK.test(calledName(call)) ? (call.named.get("target") ?? first) : undefined;
  if (callback && dottedNames(callback).some(isListed)) {
    const packed = call.named.get("args");
    return { kind: "call", callee: callback, args: packed?.kind === "list" ? packed.items : rest, named: new Map() };
  }
  const callee = lookedUp(call, values) ?? promisified(call);
  return callee ? { ...call, callee } : call;
}
