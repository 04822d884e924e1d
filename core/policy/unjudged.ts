// Finds out when a predicate cannot be judged. Such a predicate is not true, but nobody knows that it is false.
import { nameOf } from "./explain.ts";
import { compilePredicate, freshReporters, type PolicyInput, reader } from "./operators.ts";
import { below, factPath, splitFactPath } from "./paths.ts";
import { type Condition, fieldsOf, type Predicate, type PredicateOf, predicatesIn, reportsPath } from "./predicate.ts";

/** Says why something cannot be judged on this input, or returns undefined if it can be. */
type Doubt = (input: PolicyInput) => string | undefined;

/** The states in which nobody knows a device's position. */
const UNSETTLED: unknown[] = ["unknown", "offline", "moving"];

/**
 * Returns the doubts about a list of conditions: one for each predicate, and one for each value that the list both reads
 * and wants to be fresh. When such a value is too old, nobody knows what it is now.
 */
export function compileDoubts(conditions: Condition[]): Doubt[] {
  return [...conditions.flatMap(predicatesIn).map(compileDoubt), ...ageLimitsIn(conditions).map(doubtAboutAge)];
}

/** Lists the `fresher_than` predicates of those facts whose values the conditions also read. */
export function ageLimitsIn(conditions: Condition[]): Predicate[] {
  const read = conditions.flatMap(fieldsOf);
  return conditions
    .flatMap(predicatesIn)
    .filter(({ op, field }) => op === "fresher_than" && read.includes(factPath(splitFactPath(field).fact, "value")));
}

function doubtAboutAge(limit: Predicate): Doubt {
  const isFresh = compilePredicate(limit);
  return (input) => (isFresh(input) ? undefined : `${splitFactPath(limit.field).fact} has no fresh report`);
}

export function compileDoubt(predicate: Predicate): Doubt {
  if (predicate.op === "quorum") return doubtAboutQuorum(predicate);
  const doubts = (predicate.op === "within_hours" ? [predicate.field] : fieldsOf(predicate)).map(doubtAboutPath);
  return (input) => doubts.find((doubt) => doubt(input))?.(input);
}

function doubtAboutPath(path: string): Doubt {
  const read = reader(path);
  if (path === "state.clock" || below("state.clock", path))
    return (input) => (read(input) === undefined ? "the time is not known" : undefined);

  const isDevice = below("state.devices", path) !== undefined;
  const { fact, aspect } = splitFactPath(path);
  return (input) => {
    const value = read(input);
    if (value === undefined) return `${nameOf(path)} is not known`;
    if (isDevice && UNSETTLED.includes(value)) return `${nameOf(path)} is ${value}`;
    if (aspect === "observed_at" && Number(value) > input.now) return `${fact} is dated in the future`;
    return input.unheard?.includes(path) ? `the sensor of ${fact} cannot be heard` : undefined;
  };
}

/** A quorum that does not hold is false only if as many sources have lately reported anything at all. */
function doubtAboutQuorum(quorum: PredicateOf<"quorum">): Doubt {
  const [holds, read] = [compilePredicate(quorum), reader(reportsPath(quorum))];
  return (input) =>
    holds(input) || freshReporters(quorum, read(input), input.now).length >= quorum.count
      ? undefined
      : `too few sources have lately reported ${nameOf(quorum.field)}`;
}
