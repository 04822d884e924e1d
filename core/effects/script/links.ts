// Follows the values that reach a name other than by assignment: arguments, callbacks and changes in place.
// This runs once the whole program has been read.

import { add, type Call, type Expr, type Outline } from "./ir.ts";
import { bindingsOf, calledName, dottedNames, receiverOf } from "./names.ts";

type Callable = Extract<Expr, { kind: "function" }>;

const STEPS_FOR_AN_ALIAS = 0.02;

const APPENDS = /^(append|extend|push|add)$/;
/** Methods that put their arguments anywhere in a list or a table. */
const STORES = /^(insert|unshift|splice|fill|set|update|setdefault|appendleft|put|__setitem__)$/;
const REORDERS = /^(pop|shift|remove|reverse|sort|clear|copyWithin)$/;
const ITERATES = /^(forEach|map|flatMap|filter|find|some|every|then)$/;

/** Calls `visit` on an expression, and on everything that the expression may be an alias of or an item of. */
export function followAliases(outline: Outline, start: Expr, visit: (expr: Expr) => void): void {
  const found = new Set([start]);
  for (const expr of found) {
    outline.spend?.(STEPS_FOR_AN_ALIAS);
    visit(expr);
    for (const source of sourcesOf(expr, outline)) found.add(source);
  }
}

function sourcesOf(expr: Expr, outline: Outline): Expr[] {
  switch (expr.kind) {
    case "name":
      return bindingsOf(expr) ?? [];
    case "member":
      return [...(outline.fields.get(expr.name) ?? []), ...(expr.name === "__dict__" ? [expr.of] : [])];
    case "module":
      return exportedAs(expr.name, outline);
    case "index":
      return [expr.of];
    case "either":
    case "spread":
    case "list":
      return expr.items;
    default:
      return [];
  }
}

/**
 * Returns the values that imported local files give to the last word of a dotted name, such as the `PATH` of
 * `config.PATH`.
 */
export function exportedAs(dotted: string, { files }: Outline): Expr[] {
  const name = dotted.slice(dotted.lastIndexOf(".") + 1);
  return files.slice(1).flatMap(({ names }) => names.get(name) ?? []);
}

/** Returns the program's own functions that an expression may be. A method is matched by its name alone. */
export function functionsOf(start: Expr, outline: Outline): Callable[] {
  const functions = new Set<Callable>();
  followAliases(outline, start, (expr) => {
    if (expr.kind === "function") functions.add(expr);
    if (expr.kind === "name" || expr.kind === "member" || expr.kind === "module")
      for (const named of outline.functions.get(expr.name.split(".").at(-1) ?? "") ?? []) functions.add(named);
  });
  return [...functions];
}

function passArguments({ scope, parameters }: Callable, { args, named }: Pick<Call, "args" | "named">): void {
  const spreadAt = args.findIndex(({ kind }) => kind === "spread");
  const last = parameters.slice(-1);
  for (const [at, value] of args.entries()) {
    // After `*args`, any value may land in any later parameter.
    const targets = spreadAt >= 0 && at >= spreadAt ? parameters.slice(spreadAt) : parameters.slice(at, at + 1);
    for (const parameter of [...(targets.length > 0 ? targets : last), "arguments"]) add(scope.names, parameter, value);
  }
  for (const [key, value] of named) {
    if (parameters.includes(key)) add(scope.names, key, value);
    else if (!args.some(({ kind }) => kind === "record")) for (const rest of last) add(scope.names, rest, value);
  }
}

/** Returns how many of the program's functions the call may be a call of. */
function propagateArguments(call: Call, outline: Outline): number {
  const [name, receiver] = [calledName(call), receiverOf(call)];
  const callees = functionsOf(call.callee, outline);
  for (const callee of callees) passArguments(callee, call);

  const given = [...call.args, ...call.named.values()];
  const anyOf = (items: Expr[]) => ({ args: [{ kind: "spread" as const, items }], named: new Map() });
  if (receiver && /^(call|apply|bind)$/.test(name))
    for (const callee of functionsOf(receiver, outline)) passArguments(callee, anyOf(given));

  // A callback gets the items of the list that it is mapped over, or else the other arguments.
  for (const argument of given) {
    const items = receiver && ITERATES.test(name) ? [receiver] : given.filter((other) => other !== argument);
    for (const callback of functionsOf(argument, outline)) passArguments(callback, anyOf(items));
  }
  return callees.length;
}

function noteChangesBy(call: Call, outline: Outline): void {
  const [name, receiver] = [calledName(call), receiverOf(call)];
  const [first, second, ...rest] = call.args;
  const items = [...call.args, ...call.named.values()];
  if (
    first &&
    second &&
    /^(Object\.(assign|definePropert\w+)|Reflect\.set|setattr)$/.test(dottedNames(call.callee)[0] ?? "")
  ) {
    outline.changes.push({ target: first, items: second.kind === "text" ? rest : [second, ...rest], appends: false });
    if (second.kind === "text") for (const value of rest) add(outline.fields, second.text, value);
  } else if (receiver && (APPENDS.test(name) || STORES.test(name) || REORDERS.test(name)))
    outline.changes.push({ target: receiver, items: REORDERS.test(name) ? [] : items, appends: APPENDS.test(name) });
}

/**
 * Adds each call's arguments to the parameters that receive them, and each change in place to the names that see it.
 */
export function propagateValues(outline: Outline, spend: (callees?: number) => void): void {
  for (const call of outline.calls) {
    spend(propagateArguments(call, outline));
    noteChangesBy(call, outline);
  }
  for (const { target, items, appends } of outline.changes) {
    const change: Expr = { kind: "change", items, appends };
    followAliases(outline, target, (alias) => {
      spend();
      if (alias.kind === "name") bindingsOf(alias)?.push(change);
      if (alias.kind === "member") add(outline.fields, alias.name, change);
    });
  }
  // `config.PATH = …` changes a variable of another file.
  for (const { target, value } of outline.memberAssignments) {
    if (!dottedNames(target.of).length) continue;
    for (const { names } of outline.files.slice(1)) names.get(target.name)?.push(value);
  }
}
