// Puts predicates into words: what each requires, and why it failed.
import { formatLocalTime } from "../base/calendar.ts";
import type { Json } from "../base/json.ts";
import { withUnit } from "../base/labels.ts";
import { clip, formatList, show } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import type { Failure } from "../tasks/task.ts";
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
export function nameOf(path: string): string {
  for (const [prefix, words] of PREFIXES) {
    const rest = below(prefix, path);
    if (rest !== undefined) return words + rest;
  }
  const { fact, aspect } = splitFactPath(path);
  const words = { value: "", source: "the source of ", observed_at: "the time of ", per_source: "the reports of " };
  return NAMES.get(path) ?? words[aspect] + fact;
}

export const BOUNDS = { lt: "below", lte: "at most", gt: "above", gte: "at least" };

/**
 * Formats a value in full. An owner confirms a Skill by these words, and shortening a long value could hide its end.
 */
const unclipped = (value: Json) => JSON.stringify(value);

/** What a predicate asks for, worded to follow "must". */
function requirementOf(predicate: Predicate, unit?: string): string {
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
      return `be ${BOUNDS[predicate.op]} ${withUnit(predicate.value, unit)}`;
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
  if (op !== "fresher_than" && typeof value === "number")
    return `${nameOf(field)} is ${withUnit(value, input.units?.get(field))}`;
  if (op !== "fresher_than") return `${nameOf(field)} is ${value === undefined ? "not known" : show(value)}`;

  const { fact } = splitFactPath(field);
  if (typeof value !== "number") return `${fact} has no observation of known age`;
  if (value > input.now) return `${fact} is dated ${formatDuration(value - input.now)} in the future`;
  const source = reader(factPath(fact, "source"))(input);
  return `${fact} was last seen ${formatDuration(input.now - value)} ago${typeof source === "string" ? ` by ${source}` : ""}`;
}

/** Why a rule failed. */
export type Explanation = Omit<Failure, "id">;

/** Puts the author's words, if there are any, in front of the values that a reason gives. */
export function withSay(say: string | undefined, reason: string): Explanation {
  return say ? { reason: `${say} (${reason})`, say } : { reason };
}

/** The author's words for a condition: its own `say`, or else those of the predicates that decided it. */
function saysOf({ say }: Condition, deciding: Predicate[]): string[] {
  return say ? [say] : deciding.flatMap((predicate) => predicate.say ?? []);
}

const joinSays = (says: string[]) => [...new Set(says)].join(" ") || undefined;

/** Says what a predicate found, and what it requires instead. */
function describeMiss(predicate: Predicate, input: PolicyInput): string {
  const finding = describeFound(predicate, input);
  if (predicate.op === "fresher_than") return `${finding}; the limit is ${formatDuration(predicate.duration_sec)}`;
  if (predicate.op !== "eq_field")
    return `${finding}; it must ${clip(requirementOf(predicate, input.units?.get(predicate.field)), 200)}`;
  const other = reader(predicate.other_field)(input);
  return `${finding}; it must ${requirementOf(predicate)}, which is ${other === undefined ? "not known" : show(other)}`;
}

/** Says why a guard failed. */
export function explainGuard(guard: Condition, input: PolicyInput): Explanation {
  if (!("any_of" in guard)) return withSay(guard.say, describeMiss(guard, input));
  const misses = branchesOf(guard).flatMap(
    (branch) => branch.find((predicate) => !compilePredicate(predicate)(input)) ?? [],
  );
  const alternatives = misses.map((miss) => `(${describeMiss(miss, input)})`).join(" or ");
  return withSay(joinSays(saysOf(guard, misses)), `no alternative holds: ${alternatives}`);
}

/** Says what was found by those of the conditions that hold, and gives their author's words. */
export function describeMatch(conditions: Condition[], input: PolicyInput): { found: string; say?: string } {
  const matches = conditions.flatMap((condition) => {
    const branch = branchesOf(condition).find((all) => all.every((predicate) => compilePredicate(predicate)(input)));
    return branch ? { branch, says: saysOf(condition, branch) } : [];
  });
  const findings = matches.flatMap(({ branch }) => branch.map((predicate) => describeFound(predicate, input)));
  return { found: findings.join(" and "), say: joinSays(matches.flatMap(({ says }) => says)) };
}

/** Says why a policy's deny rule matched. */
export function explainDeny(deny: Condition, input: PolicyInput): Explanation {
  const { found, say } = describeMatch([deny], input);
  return withSay(say, `${found}, which forbids this action`);
}

/** Says why the `deny` of a house-wide rule matched. */
export function explainHouseDeny(id: string, deny: Condition[], input: PolicyInput): Explanation {
  const { found, say } = describeMatch(deny, input);
  return withSay(say, `${found}, so ${forbiddenBy(id)}`);
}

const forbiddenBy = (id: string) => `the house-wide rule ${id} forbids this action`;

/** Whether a failure is a house-wide rule's. A policy's condition may have the same id, so only the reason shows that. */
export const isHouseDeny = ({ id, reason }: { id: string; reason: string }) => reason.includes(forbiddenBy(id));
