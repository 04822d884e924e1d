// Judges a transition's `if`. Unlike a guard, it has a third answer: the gateway may not know yet.
import { isObject, type JsonObject, nest } from "../base/json.ts";
import { compilePredicate, type PolicyInput, reader } from "../policy/operators.ts";
import { below, isFactPath } from "../policy/paths.ts";
import { branchesOf, type Condition, fieldsOf, type Predicate, predicatesIn } from "../policy/predicate.ts";
import { compileDoubt } from "../policy/unjudged.ts";
import { isUnheard } from "./evaluate.ts";
import { readState, type WorldSnapshot } from "./world.ts";

/** Whether some conditions all hold or, if that cannot be judged, the reasons why not. */
export type Truth = boolean | { doubts: string[] };

/** Judges conditions on the world as it is now, for a Skill that is in `skillState`. */
export function judgeInWorld(conditions: Condition[], world: WorldSnapshot, skillState: string): Truth {
  const paths = conditions.flatMap(fieldsOf);
  const reads: JsonObject = {};
  for (const path of paths) {
    const value = path === "state.skill" ? skillState : readState(world, undefined, path);
    if (value !== undefined) reads[path] = value;
  }
  const { state } = nest(reads);
  const { now, owners } = world;
  const unheard = paths.filter((path) => isUnheard(world, path));
  return judgeConditions(conditions, { envelope: {}, state: isObject(state) ? state : {}, now, owners, unheard });
}

/**
 * Judges a transition's `if` again, at the claim of its command. Only the conditions that read nothing but facts count.
 * The clock has moved on by then, and the Skill's own commands may have changed its state and its devices.
 */
export function factsStillHold(conditions: Condition[] | undefined, world: WorldSnapshot): boolean {
  const aboutFacts = (conditions ?? []).filter((condition) => fieldsOf(condition).every(isFactPath));
  return judgeInWorld(aboutFacts, world, "") === true;
}

/** Judges conditions. A condition that is false settles the matter, whatever is in doubt about the others. */
export function judgeConditions(conditions: Condition[], input: PolicyInput): Truth {
  const allOf = (truths: Truth[]) => combine(truths, false);
  const anyOf = (truths: Truth[]) => combine(truths, true);
  const judgeBranch = (branch: Predicate[]) => allOf(branch.map((predicate) => judge(predicate, input)));
  return allOf(conditions.map((condition) => anyOf(branchesOf(condition).map(judgeBranch))));
}

/** Whether any of a policy's conditions reads a fact or a device that the gateway is in doubt about. */
export function readsDoubtfulState(conditions: Condition[], world: WorldSnapshot, skillState: string): boolean {
  return conditions
    .flatMap(predicatesIn)
    .filter((predicate) => fieldsOf(predicate).every((path) => below("state", path) && !below("state.lease", path)))
    .some((predicate) => typeof judgeInWorld([predicate], world, skillState) === "object");
}

function judge(predicate: Predicate, input: PolicyInput): Truth {
  const doubt = namesDeviceState(predicate, input) ? undefined : compileDoubt(predicate)(input);
  return doubt ? { doubts: [doubt] } : compilePredicate(predicate)(input);
}

/** Whether a predicate names the state that its device is in. `offline` is no doubt to one who asks about `offline`. */
function namesDeviceState(predicate: Predicate, input: PolicyInput): boolean {
  const state = below("state.devices", predicate.field) && reader(predicate.field)(input);
  const named = "values" in predicate ? predicate.values : "value" in predicate ? [predicate.value] : [];
  return state !== undefined && named.includes(state);
}

/** Joins truths. `decisive` is the answer that settles the whole: false for "all of", and true for "any of". */
function combine(truths: Truth[], decisive: boolean): Truth {
  if (truths.includes(decisive)) return decisive;
  const doubts = truths.flatMap((truth) => (typeof truth === "object" ? truth.doubts : []));
  return doubts.length > 0 ? { doubts: [...new Set(doubts)] } : !decisive;
}
