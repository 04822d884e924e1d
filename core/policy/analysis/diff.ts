// Whether a new policy file permits anything that an old one does not, and the other way round.
import { canonical } from "../../base/json.ts";
import { compilePolicy } from "../compile.ts";
import { describePolicy } from "../describe.ts";
import type { Policy, SkillRules } from "../schema.ts";
import { type Counterexample, excess } from "./counterexample.ts";
import { createBudget } from "./search.ts";
import { skillGains } from "./skill-gains.ts";

export type Relation = "equivalent" | "tighter" | "looser" | "incomparable" | "unknown";

/** One way in which a file permits more than another. */
export interface Gain {
  reason: string;
  /** It may do so, and that could be neither shown nor ruled out. */
  unsure?: true;
  counterexample?: Counterexample;
}

interface Diff {
  relation: Relation;
  /** A request that only the new file allows. None shows a shorter cooldown or the like, which `permits` has in words. */
  counterexample: Counterexample | null;
  permits: string[];
}

export const NO_RULES: SkillRules = { policies: [], states: [], transitions: [], contracts: [] };

export function diff(before: SkillRules, after: SkillRules, owners = ["owner"]): Diff {
  const [won, lost] = [gains(before, after, owners), gains(after, before, owners)];
  const isSure = (list: Gain[]) => list.some(({ unsure }) => !unsure);
  const widened = isSure(lost) ? "incomparable" : "looser";
  const narrowed = lost.length > 0 ? "tighter" : "equivalent";
  return {
    relation: isSure(won) ? widened : won.length > 0 ? "unknown" : narrowed,
    counterexample: won.find(({ counterexample }) => counterexample)?.counterexample ?? null,
    permits: won.map(({ reason }) => reason),
  };
}

export function gains(before: SkillRules, after: SkillRules, owners: string[]): Gain[] {
  const spend = createBudget();
  return [
    ...after.policies.flatMap((policy) => {
      const old = before.policies.find(({ action }) => action === policy.action);
      const isSame = old && canonical(old) === canonical(policy);
      return isSame ? [] : [...requestGains(old, policy, owners, spend), ...(old ? termGains(old, policy) : [])];
    }),
    ...skillGains(before, after),
  ];
}

function requestGains(old: Policy | undefined, policy: Policy, owners: string[], spend: () => void): Gain[] {
  const { action } = policy;
  const found = excess(policy, old, owners, spend);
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

/** What the gateway enforces around the evaluator's verdict. */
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
