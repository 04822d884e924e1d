// Compares the keys of two policy files that concern the Skill as a whole.

import { canonical } from "../../base/json.ts";
import { EFFECT_KINDS } from "../../effects/effect.ts";
import type { Permissions } from "../../review/permissions.ts";
import { type Contract, partiesTo } from "../contracts.ts";
import { describeTransition } from "../describe.ts";
import { fieldsOf } from "../predicate.ts";
import type { SkillRules } from "../schema.ts";
import type { Gain } from "./diff.ts";

/** Lists what `after` permits beyond `before` through its transitions, its contracts and its permissions cap. */
export function skillGains(before: SkillRules, after: SkillRules): Gain[] {
  return [
    ...machineGains(before, after),
    ...contractGains(before.contracts, after.contracts),
    ...capGains(before.permissions, after.permissions),
  ];
}

function machineGains(before: SkillRules, after: SkillRules): Gain[] {
  const known = new Set(before.transitions.map(canonical));
  const runs = after.transitions.filter((transition) => transition.run && !known.has(canonical(transition)));

  // The analysis does not work out what each state permits. If anything depends on the state, any change counts as a
  // possible gain.
  const movesOf = ({ initial, policies, transitions }: SkillRules) =>
    canonical([
      initial ?? null,
      transitions,
      policies.flatMap(({ action, from, to }) => (to ? canonical({ action, from, to }) : [])).sort(),
    ]);
  const dependsOnState =
    before.policies.some(
      ({ from, guards, deny }) => from || [...guards, ...deny].flatMap(fieldsOf).includes("state.skill"),
    ) || after.transitions.some((transition) => transition.run && known.has(canonical(transition)));
  // If a Skill's own action becomes harder to send, the Skill may stay in a state that it would have left.
  const ownPolicies = ({ policies, transitions }: SkillRules) =>
    canonical(transitions.map(({ run }) => policies.find(({ action }) => action === run) ?? null));
  const differs =
    movesOf(before) !== movesOf(after) ||
    ownPolicies(before) !== ownPolicies(after) ||
    before.states.some((state) => !after.states.includes(state));
  const isRewired = dependsOnState && after.policies.length > 0 && differs;
  return [
    ...runs.map((transition) => ({ reason: `the Skill acts by itself: ${describeTransition(transition)}` })),
    ...(isRewired ? [{ reason: "the Skill may move between its states differently", unsure: true as const }] : []),
  ];
}

function isWithin(narrow: Contract, wide: Contract): boolean {
  const isSamePayload = !wide.payload || canonical(wide.payload) === canonical(narrow.payload ?? null);
  return isSamePayload && (narrow.max_hops ?? Infinity) <= (wide.max_hops ?? Infinity);
}

function contractGains(before: Contract[], after: Contract[]): Gain[] {
  const [bound, stillBound] = [partiesTo(before), partiesTo(after)];
  const freed = [...bound].filter((id) => !stillBound.has(id)).map((id) => ({ reason: `${id} is under no contract` }));

  const widened = after.flatMap((contract) => {
    const routes = contract.from.flatMap((from) => contract.to.map((to) => [from, to] as const));
    return routes
      .filter(([from, to]) => from !== to && bound.has(from) && bound.has(to))
      .flatMap(([from, to]) =>
        contract.types.flatMap((type): Gain[] => {
          const old = before.filter(
            (earlier) => earlier.from.includes(from) && earlier.to.includes(to) && earlier.types.includes(type),
          );
          if (old.some((earlier) => isWithin(contract, earlier))) return [];
          const reason = `${from} may send ${to} a ${type}${old.length > 0 ? " on other terms" : ""}`;
          const isOnlyPayload = old.some(
            (earlier) => contract.payload && isWithin(contract, { ...earlier, payload: undefined }),
          );
          return [isOnlyPayload ? { reason, unsure: true } : { reason }];
        }),
      );
  });
  return [...freed, ...widened];
}

function capGains(before: Permissions | undefined, after: Permissions | undefined): Gain[] {
  if (!before) return [];
  if (!after) return [{ reason: "its tool calls are under no permissions cap" }];
  return EFFECT_KINDS.flatMap((kind) => {
    const [old = false, granted = false] = [before[kind], after[kind]];
    const added = [granted]
      .flat()
      .filter((target) => target && old !== true && ![old].flat().some((had) => had === target));
    return added.map((target) => ({ reason: `its permissions gain ${kind}${target === true ? "" : ` of ${target}`}` }));
  });
}
