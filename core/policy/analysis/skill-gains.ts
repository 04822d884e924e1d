// Compares the keys of two policy files that concern the Skill as a whole.

import { canonical } from "../../base/json.ts";
import { EFFECT_KINDS } from "../../effects/effect.ts";
import type { Permissions } from "../../review/permissions.ts";
import { type Contract, partiesTo } from "../contracts.ts";
import type { SkillRules } from "../schema.ts";
import type { Spend } from "./budget.ts";
import type { Gain } from "./diff.ts";
import { machineGains } from "./machine-gains.ts";

/** Lists what `after` permits beyond `before` through its transitions, its contracts and its permissions cap. */
export function skillGains(before: SkillRules, after: SkillRules, spend: Spend): Gain[] {
  return [
    ...machineGains(before, after, spend),
    ...contractGains(before.contracts, after.contracts),
    ...capGains(before.permissions, after.permissions),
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
