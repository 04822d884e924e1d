// The one evaluator of policies: what each operator means.
import { compileHours, type LocalTime } from "../base/calendar.ts";
import { equal, isObject, type Json, type JsonObject, readPath } from "../base/json.ts";
import type { Instant, Seconds } from "../base/time.ts";
import { branchesOf, type Condition, type Predicate, type PredicateOf, reportsPath } from "./predicate.ts";

/** Everything that a policy is evaluated against. */
export interface PolicyInput {
  envelope: JsonObject;
  state: JsonObject;
  now: Instant;
  /** Who the owners are, for `lease: required` and `owner_override`. */
  owners: readonly string[];
  /** The paths under `approval.when` whose values are the last word of a sensor that cannot be heard now. */
  unheard?: readonly string[];
  /** The units of the numbers at some paths. Only reasons use them. */
  units?: ReadonlyMap<string, string>;
}

/** Returns a function that reads a dotted path from a policy's input. */
export function reader(path: string): (input: PolicyInput) => Json | undefined {
  const keys = path.split(".");
  return (input) => readPath(input, keys);
}

const COMPARISONS = {
  lt: (value: number, limit: number) => value < limit,
  lte: (value: number, limit: number) => value <= limit,
  gt: (value: number, limit: number) => value > limit,
  gte: (value: number, limit: number) => value >= limit,
};

/**
 * Returns a test of whether a predicate holds. No operator holds on a missing path, so a guard there fails and a deny
 * rule there does not match.
 */
export function compilePredicate(predicate: Predicate): (input: PolicyInput) => boolean {
  const read = reader(predicate.op === "quorum" ? reportsPath(predicate) : predicate.field);
  const readOther = predicate.op === "eq_field" ? reader(predicate.other_field) : undefined;
  const test = testOf(predicate);
  return (input) => {
    const value = read(input);
    return value !== undefined && test(value, input.now, readOther?.(input));
  };
}

/** Returns a test of whether a guard or a deny rule holds. */
export function compileCondition(condition: Condition): (input: PolicyInput) => boolean {
  if (!("any_of" in condition)) return compilePredicate(condition);
  const branches = branchesOf(condition).map((branch) => branch.map(compilePredicate));
  return (input) => branches.some((branch) => branch.every((holds) => holds(input)));
}

const isFresh = (time: Json | undefined, now: Instant, limit: Seconds) =>
  typeof time === "number" && now - time >= 0 && now - time < limit;

/** The sources that a quorum may count, and whose latest report is fresh enough, whatever that report says. */
export function freshReporters(quorum: PredicateOf<"quorum">, reports: Json | undefined, now: Instant): string[] {
  return Object.keys(isObject(reports) ? reports : {})
    .filter((source) => quorum.sources?.includes(source) ?? true)
    .filter((source) => isFresh(readPath(reports, [source, "observed_at"]), now, quorum.duration_sec));
}

/** The sources whose latest report counts towards a quorum. */
export function supportersOf(quorum: PredicateOf<"quorum">, reports: Json | undefined, now: Instant): string[] {
  return freshReporters(quorum, reports, now).filter((source) =>
    equal(readPath(reports, [source, "value"]), quorum.value),
  );
}

export function isLocalTime(value: Json | undefined): value is LocalTime {
  return (
    isObject(value) &&
    typeof value.weekday === "string" &&
    typeof value.hour === "number" &&
    typeof value.minute === "number"
  );
}

/** Returns the test that a predicate's operator applies to a value. `other` is the value at `other_field`. */
export function testOf(predicate: Predicate): (value: Json, now: Instant, other?: Json) => boolean {
  switch (predicate.op) {
    case "eq":
      return (value) => equal(value, predicate.value);
    case "neq":
      return (value) => !equal(value, predicate.value);
    case "includes":
      return (value) => Array.isArray(value) && contains(value, predicate.value);
    case "in":
      return (value) => contains(predicate.values, value);
    case "not_in":
      return (value) => !contains(predicate.values, value);
    case "fresher_than":
      return (value, now) => isFresh(value, now, predicate.duration_sec);
    case "quorum":
      return (reports, now) => supportersOf(predicate, reports, now).length >= predicate.count;
    case "within_hours": {
      const windows = predicate.hours.map(compileHours);
      return (time) => isLocalTime(time) && windows.some((isWithin) => isWithin(time));
    }
    case "eq_field":
      return (value, _, other) => equal(value, other);
    case "lt":
    case "lte":
    case "gt":
    case "gte": {
      const compare = COMPARISONS[predicate.op];
      return (value) => typeof value === "number" && compare(value, predicate.value);
    }
  }
}

function contains(list: Json[], wanted: Json): boolean {
  return typeof wanted === "object" ? list.some((item) => equal(item, wanted)) : list.includes(wanted);
}
