import { SkillguardError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { formatList } from "../base/text.ts";
import { splitAction } from "../protocol/constants.ts";
import { Action } from "../protocol/names.ts";
import type { Approval } from "./approval.ts";
import { below, factPath, splitFactPath } from "./paths.ts";
import { type Condition, mapPredicates, type Predicate } from "./predicate.ts";
import type { SkillRules, Transition } from "./schema.ts";

/** Paths whose values are ids. Elsewhere a value that happens to equal an id means something else. */
const HOLDS_IDS = /(_source|^envelope\.\w+_id|^state\.lease\.(issuer|grantee))$/;

/** Fits a policy file to another home by renaming the devices, groups, facts and principals that it mentions. */
export function bindRules(rules: SkillRules, bindings: Record<string, string>): SkillRules {
  const renames = new Map(Object.entries(bindings));
  const unused = new Set(renames.keys());

  function bindName(old: string): string {
    unused.delete(old);
    return renames.get(old) ?? old;
  }

  function bindAction(old: string): string {
    const { verb, device } = splitAction(old);
    return `${verb}(${bindName(device)})`;
  }

  function bindPath(old: string): string {
    const device = below("state.devices", old);
    if (device !== undefined) return `state.devices.${bindName(device)}`;
    if (old.startsWith("envelope.")) return old;
    const { fact, aspect } = splitFactPath(old);
    return factPath(bindName(fact), aspect);
  }

  function bindValue(field: string, old: Json): Json {
    if (Array.isArray(old)) return old.map((item) => bindValue(field, item));
    if (typeof old !== "string") return old;
    if (Action.safeParse(old).success) return bindAction(old);
    return HOLDS_IDS.test(field) ? bindName(old) : old;
  }

  function bindPredicate(old: Predicate): Predicate {
    if (old.op === "within_hours") return old;
    const field = bindPath(old.field);
    switch (old.op) {
      case "quorum":
        return { ...old, field, sources: old.sources?.map(bindName) };
      case "eq":
      case "neq":
      case "includes":
        return { ...old, field, value: bindValue(field, old.value) };
      case "in":
      case "not_in":
        return { ...old, field, values: old.values.map((item) => bindValue(field, item)) };
      case "eq_field":
        return { ...old, field, other_field: bindPath(old.other_field) };
      default:
        return { ...old, field };
    }
  }

  const bindCondition = (old: Condition) => mapPredicates(old, bindPredicate);

  function bindApproval(old: Approval | undefined): Approval | undefined {
    return typeof old === "object" ? { ...old, when: old.when?.map(bindCondition) } : old;
  }

  function bindTransition({ on, run, ...rest }: Transition): Transition {
    const subject =
      "fact" in on ? { fact: bindName(on.fact) } : "action" in on ? { action: bindAction(on.action) } : {};
    return { ...rest, on: { ...on, ...subject }, if: rest.if?.map(bindCondition), run: run && bindAction(run) };
  }

  const transitions = rules.transitions.map(bindTransition);
  const contracts = rules.contracts.map((old) => ({ ...old, from: old.from.map(bindName), to: old.to.map(bindName) }));
  const policies = rules.policies.map((policy) => ({
    ...policy,
    action: bindAction(policy.action),
    guards: policy.guards.map(bindCondition),
    deny: policy.deny.map(bindCondition),
    approval: bindApproval(policy.approval),
  }));
  if (unused.size > 0) {
    throw new SkillguardError(
      "invalid",
      `cannot bind ${formatList([...unused], "and")}: the policy mentions no such name`,
    );
  }
  if (new Set(policies.map((policy) => policy.action)).size < policies.length) {
    throw new SkillguardError("invalid", "these bindings would give one action two policies");
  }
  return { ...rules, policies, transitions, contracts };
}
