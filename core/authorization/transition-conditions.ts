// Judges a transition's `if`. Unlike a guard, it has a third answer: the gateway may not know yet.
import { type Json, type JsonObject, nest } from "../base/json.ts";
import { compilePredicate, type PolicyInput, reader } from "../policy/operators.ts";
import { below, splitFactPath } from "../policy/paths.ts";
import { branchesOf, type Condition, fieldsOf, type Predicate, predicatesIn } from "../policy/predicate.ts";
import { readState, type WorldSnapshot } from "./world.ts";

/** Whether some conditions all hold or, if that cannot be judged, the paths whose values are in doubt. */
export type Truth = boolean | { doubts: string[] };

/** The states that do not say where a device is. */
const UNSETTLED: Json[] = ["unknown", "offline", "moving"];

/** Judges conditions on the world as it is now, for a Skill that is in `skillState`. */
export function judgeInWorld(conditions: Condition[], world: WorldSnapshot, skillState: string): Truth {
  const reads: JsonObject = {};
  for (const path of conditions.flatMap(fieldsOf)) {
    const value = path === "state.skill" ? skillState : readState(world, undefined, path);
    if (value !== undefined && !isUnheard(path, world)) reads[path] = value;
  }
  const state = (nest(reads).state ?? {}) as JsonObject;
  return judgeConditions(conditions, { envelope: {}, state, now: world.now, owners: world.owners });
}

/** Judges conditions. A condition that is false settles the matter, whatever is in doubt about the others. */
export function judgeConditions(conditions: Condition[], input: PolicyInput): Truth {
  const judge = (predicate: Predicate): Truth => {
    const doubts = fieldsOf(predicate).filter((path) => isInDoubt(path, predicate, input));
    return doubts.length > 0 ? { doubts } : compilePredicate(predicate)(input);
  };
  const allOf = (truths: Truth[]) => combine(truths, false);
  const anyOf = (truths: Truth[]) => combine(truths, true);
  return allOf(conditions.map((condition) => anyOf(branchesOf(condition).map((branch) => allOf(branch.map(judge))))));
}

/** Whether some conditions read a fact or a device whose value is in doubt. */
export function readsDoubtfulState(conditions: Condition[], world: WorldSnapshot, skillState: string): boolean {
  return conditions
    .flatMap(predicatesIn)
    .filter((predicate) => fieldsOf(predicate).every((path) => /^state\.(?!lease\.)/.test(path)))
    .some((predicate) => typeof judgeInWorld([predicate], world, skillState) === "object");
}

/** Joins truths. `decisive` is the answer that settles the whole: false for "all of", and true for "any of". */
function combine(truths: Truth[], decisive: boolean): Truth {
  if (truths.includes(decisive)) return decisive;
  const doubts = truths.flatMap((truth) => (typeof truth === "object" ? truth.doubts : []));
  return doubts.length > 0 ? { doubts: [...new Set(doubts)] } : !decisive;
}

function isUnheard(path: string, world: WorldSnapshot): boolean {
  const { fact, aspect } = splitFactPath(path);
  return aspect !== "per_source" && world.fact(fact)?.unheard === true;
}

/** An unsettled device is in doubt, unless the predicate asks about that very state. */
function isInDoubt(path: string, predicate: Predicate, input: PolicyInput): boolean {
  const value = reader(path)(input);
  if (value === undefined) return true;
  const named = "values" in predicate ? predicate.values : "value" in predicate ? [predicate.value] : [];
  return below("state.devices", path) !== undefined && UNSETTLED.includes(value) && !named.includes(value);
}
