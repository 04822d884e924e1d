// Compares two policy files: does either permit anything that the other does not?
import { canonical } from "../../base/json.ts";
import { compilePolicy } from "../compile.ts";
import { describePolicy } from "../describe.ts";
import type { Policy, SkillRules } from "../schema.ts";
import { createBudget, type Spend } from "./budget.ts";
import { type Counterexample, findCounterexample } from "./counterexample.ts";
import { skillGains } from "./skill-gains.ts";

export type Relation = "equivalent" | "tighter" | "looser" | "incomparable" | "unknown";

/** One way in which a file permits more than another. */
export interface Gain {
  reason: string;
  /** The file may permit more in this way, but the analysis could neither show that nor rule it out. */
  unsure?: true;
  counterexample?: Counterexample;
}

interface Diff {
  relation: Relation;
  /**
   * An input that only the new file allows. A gain such as a shorter cooldown has no such input, and appears only in
   * `permits`.
   */
  counterexample: Counterexample | null;
  permits: string[];
}

/** Says how a new policy file relates to an old file, and what the new file permits in addition. */
export function diff(before: SkillRules, after: SkillRules, owners = ["owner"]): Diff {
  const [gained, lost] = [gains(before, after, owners), gains(after, before, owners)];
  const isSure = (list: Gain[]) => list.some(({ unsure }) => !unsure);
  const widened = isSure(lost) ? "incomparable" : "looser";
  const narrowed = lost.length > 0 ? "tighter" : "equivalent";
  return {
    relation: isSure(gained) ? widened : gained.length > 0 ? "unknown" : narrowed,
    counterexample: gained.find(({ counterexample }) => counterexample)?.counterexample ?? null,
    permits: gained.map(({ reason }) => reason),
  };
}

/** Lists every way in which `after` permits more than `before`. */
export function gains(before: SkillRules, after: SkillRules, owners: string[]): Gain[] {
  const spend = createBudget();
  return [
    ...after.policies.flatMap((policy) => {
      const old = before.policies.find(({ action }) => action === policy.action);
      const isSame = old && canonical(old) === canonical(policy);
      return isSame ? [] : [...inputGains(old, policy, owners, spend), ...(old ? termGains(old, policy) : [])];
    }),
    ...skillGains(before, after),
  ];
}

/** Looks for an input that the new policy allows and the old policy blocked. */
function inputGains(old: Policy | undefined, policy: Policy, owners: string[], spend: Spend): Gain[] {
  const { action } = policy;
  const found = findCounterexample(policy, old, owners, spend);
  if (found === "none") return [];
  const counterexample = found === "unknown" ? undefined : found;
  if (!old) return [{ reason: `${action} becomes possible: ${describePolicy(policy)}`, counterexample }];
  if (!counterexample)
    return [{ reason: `${action} is too intricate to compare, and is now: ${describePolicy(policy)}`, unsure: true }];
  const { failed } = compilePolicy(old).evaluate({ owners, ...counterexample });
  const example = failed.map(({ reason }) => reason).join("; ");
  return [
    {
      reason: `${action} passes in a case that was blocked (${example}), and is now: ${describePolicy(policy)}`,
      counterexample,
    },
  ];
}

/** Compares the terms that the gateway enforces outside the evaluator: review, approval, cooldown and expiry. */
function termGains(old: Policy, policy: Policy): Gain[] {
  const { cooldown_sec, expires_after_sec } = policy;
  const steps = (["approval", "review"] as const).filter((step) => old[step]);
  const skippers = (["owner_override", "skill_override"] as const).filter((key) => policy[key] && !old[key]);
  return [
    ...steps.flatMap((step) =>
      policy[step] ? skippers.map((key) => `skips ${step} with ${key}`) : `needs no ${step}`,
    ),
    cooldown_sec < old.cooldown_sec && `cools down for ${cooldown_sec} s, not ${old.cooldown_sec} s`,
    expires_after_sec > old.expires_after_sec &&
      `may wait ${expires_after_sec} s for its device, not ${old.expires_after_sec} s`,
  ].flatMap((change) => (change ? { reason: `${policy.action} ${change}` } : []));
}
