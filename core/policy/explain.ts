// Puts predicates into words: what each requires, and why it failed.
import { formatLocalTime } from "../base/calendar.ts";
import type { Json } from "../base/json.ts";
import { clip, formatList, show } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { compilePredicate, isLocalTime, type PolicyInput, reader, supportersOf } from "./operators.ts";
import { below, factPath, splitFactPath } from "./paths.ts";
import { branchesOf, type Condition, type Predicate, reportsPath } from "./predicate.ts";

const NAMES = new Map([
  ["envelope.sender_id", "the sender"],
  ["envelope.origin_id", "the first sender of the chain"],
  ["state.current_commit", "the current commit"],
  ["state.skill", "the Skill's state"],
  ["state.clock", "the time"],
]);

const PREFIXES = [
  ["state.lease", "the lease's "],
  ["state.clock", "the clock's "],
  ["state.devices", ""],
  ["envelope.payload.args", "the argument "],
] as const;

/** Names a path as a resident would say it. */
function nameOf(path: string): string {
  for (const [prefix, words] of PREFIXES) {
    const rest = below(prefix, path);
    if (rest !== undefined) return words + rest;
  }
  const { fact, aspect } = splitFactPath(path);
  const words = { value: "", source: "the source of ", observed_at: "the time of ", per_source: "the reports of " };
  return NAMES.get(path) ?? words[aspect] + fact;
}

const BOUNDS = { lt: "below", lte: "at most", gt: "above", gte: "at least" };

/**
 * Formats a value in full. An owner confirms a Skill by these words, and shortening a long value could hide its end.
 */
const unclipped = (value: Json) => JSON.stringify(value);

/** What a predicate asks for, worded to follow "must". */
function requirementOf(predicate: Predicate): string {
  switch (predicate.op) {
    case "eq":
      return `be ${unclipped(predicate.value)}`;
    case "neq":
      return `not be ${unclipped(predicate.value)}`;
    case "includes":
      return `include ${unclipped(predicate.value)}`;
    case "in":
      return `be ${choices(predicate.values)}`;
    case "not_in":
      return `not be ${choices(predicate.values)}`;
    case "fresher_than":
      return `be under ${formatDuration(predicate.duration_sec)} old`;
    case "quorum": {
      const { value, count, sources, duration_sec } = predicate;
      const who = `${count} of ${sources ? formatList(sources, "and") : "its sources"}`;
      return `be reported as ${unclipped(value)} by ${who} within ${formatDuration(duration_sec)}`;
    }
    case "within_hours":
      return `be within ${formatList(predicate.hours, "or")}`;
    case "eq_field":
      return `equal ${nameOf(predicate.other_field)}`;
    case "lt":
    case "lte":
    case "gt":
    case "gte":
      return `be ${BOUNDS[predicate.op]} ${predicate.value}`;
  }
}

function choices(values: Json[]): string {
  return values.length === 0 ? "in an empty list" : formatList(values.map(unclipped), "or");
}

/** Says what a predicate requires, such as "presence must be true". */
export function describePredicate(predicate: Predicate): string {
  return `${nameOf(predicate.field)} must ${requirementOf(predicate)}`;
}

/** Says what a predicate found, such as "presence is false". */
function describeFound(predicate: Predicate, input: PolicyInput): string {
  const { field, op } = predicate;
  if (op === "quorum") {
    const supporters = supportersOf(predicate, reader(reportsPath(predicate))(input), input.now);
    const who = supporters.length > 0 ? `only ${formatList(supporters, "and")}` : "no source";
    return `${who} has lately reported ${nameOf(field)} as ${show(predicate.value)}`;
  }
  const value = reader(field)(input);
  if (op === "within_hours" && isLocalTime(value)) return `the time is ${formatLocalTime(value)}`;
  if (op !== "fresher_than") return `${nameOf(field)} is ${value === undefined ? "not known" : show(value)}`;

  const { fact } = splitFactPath(field);
  if (typeof value !== "number") return `${fact} has no observation of known age`;
  if (value > input.now) return `${fact} is dated ${formatDuration(value - input.now)} in the future`;
  const source = reader(factPath(fact, "source"))(input);
  return `${fact} was last seen ${formatDuration(input.now - value)} ago${typeof source === "string" ? ` by ${source}` : ""}`;
}

/** Says why a guard failed: what was found, and what is required. */
export function explainGuard(guard: Condition, input: PolicyInput): string {
  if ("any_of" in guard) {
    const misses = branchesOf(guard).flatMap(
      (branch) => branch.find((predicate) => !compilePredicate(predicate)(input)) ?? [],
    );
    return `no alternative holds: ${misses.map((miss) => `(${explainGuard(miss, input)})`).join(" or ")}`;
  }
  const finding = describeFound(guard, input);
  if (guard.op === "fresher_than") return `${finding}; the limit is ${formatDuration(guard.duration_sec)}`;
  if (guard.op !== "eq_field") return `${finding}; it must ${clip(requirementOf(guard), 200)}`;
  const other = reader(guard.other_field)(input);
  return `${finding}; it must ${requirementOf(guard)}, which is ${other === undefined ? "not known" : show(other)}`;
}

/** Says why a deny rule matched. */
export function explainDeny(deny: Condition, input: PolicyInput): string {
  const matched =
    branchesOf(deny).find((branch) => branch.every((predicate) => compilePredicate(predicate)(input))) ?? [];
  return `${matched.map((predicate) => describeFound(predicate, input)).join(" and ")}, which forbids this action`;
}
