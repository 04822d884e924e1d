import type { Json } from "../base/json.ts";
import { formatList, show, unknownNameMessage } from "../base/text.ts";
import type { Config } from "../config/resolve.ts";
import type { Issue, Path } from "../input/issues.ts";
import { typeError } from "../input/value-type.ts";
import { SKILL_SENDER } from "../protocol/names.ts";
import type { PathType, TypeAt } from "./path-types.ts";
import { factPath, splitFactPath } from "./paths.ts";
import { fieldsOf, type Predicate, type PredicateOf } from "./predicate.ts";

/** Checks that a predicate reads paths that exist in this home, with an operator and values that suit their types. */
export function* checkPredicate(
  predicate: Predicate,
  isDeny: boolean,
  typeAt: TypeAt,
  config: Config,
): Generator<Issue> {
  if (predicate.op === "within_hours") return;
  if (predicate.op === "quorum") return yield* checkQuorum(predicate, isDeny, config);
  const types: PathType[] = [];
  for (const [position, field] of fieldsOf(predicate).entries()) {
    const path = [position === 0 ? "field" : "other_field"];
    const type = typeAt(field);
    if (typeof type === "string") return yield { path, message: type };
    if (isDeny && type.missing) {
      yield { path, message: `${field} can be missing, and then this deny would not match. ${type.missing}` };
    }
    types.push(type);
  }
  const [type, otherType] = types;
  if (type) yield* checkOperands(predicate, type, otherType);
}

function* checkOperands(
  predicate: Exclude<Predicate, { op: "quorum" | "within_hours" }>,
  type: PathType,
  otherType?: PathType,
): Generator<Issue> {
  const { field, op } = predicate;
  const needs = (what: string): Issue => ({
    path: ["op"],
    message: `${op} needs ${what}, and ${field} is a ${type.type}`,
  });

  switch (predicate.op) {
    case "eq":
    case "neq":
      return yield* checkValue(field, type, predicate.value, ["value"]);
    case "in":
    case "not_in":
      for (const [index, value] of predicate.values.entries()) yield* checkValue(field, type, value, ["values", index]);
      return;
    case "includes":
      if (type.type !== "list") return yield needs("a list");
      return yield* checkValue(`an item of ${field}`, type, [predicate.value], ["value"]);
    case "fresher_than":
      if (!type.isInstant) yield needs(`a time, such as ${factPath(splitFactPath(field).fact, "observed_at")}`);
      return;
    case "eq_field":
      if (otherType?.type === type.type) return;
      return yield {
        path: ["other_field"],
        message: `${field} is a ${type.type}, so it never equals a ${otherType?.type}`,
      };
    case "lt":
    case "lte":
    case "gt":
    case "gte":
      if (type.type !== "number") yield needs("a number");
  }
}

/** A path with few values lists them. "Must be a string" would lead an author to quote `false`, where `off` is meant. */
function valueError(type: PathType, value: Json): string | undefined {
  const { values } = type;
  const isWrongType = type.type === "string" && typeof value !== "string";
  if (!values || !isWrongType || values.includes(JSON.stringify(value))) return typeError(type, value);
  return `must be ${formatList(values.map(show), "or")}, not ${show(value)}`;
}

function* checkValue(subject: string, type: PathType, value: Json, path: Path): Generator<Issue> {
  const fault = valueError(type, value);
  if (fault) yield { path, message: `${subject} ${fault}` };
  // Only a warning: an error here would stop an owner from removing a principal that a policy mentions.
  else if (type.ids && typeof value === "string" && !type.ids.includes(value) && !value.startsWith(SKILL_SENDER)) {
    yield { path, severity: "warning", message: `${subject}: ${unknownNameMessage("id", value, type.ids)}` };
  }
}

function* checkQuorum(quorum: PredicateOf<"quorum">, isDeny: boolean, { facts }: Config): Generator<Issue> {
  const { field, value, sources = [] } = quorum;
  const name = field.replace(/^state\./, "");
  const fact = facts.get(name);
  if (!fact)
    return yield { path: ["field"], message: `quorum needs a fact: ${unknownNameMessage("fact", name, facts.keys())}` };
  if (isDeny)
    yield {
      path: ["op"],
      message: "reports lose their age, and then this deny would not match. State it as a guard instead",
    };
  yield* checkValue(field, fact, value, ["value"]);
  for (const [index, source] of sources.entries())
    yield* checkValue(`a source of ${name}`, { type: "string", ids: fact.sources }, source, ["sources", index]);
}
