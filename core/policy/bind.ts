import { SkillguardError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { formatList } from "../base/text.ts";
import { splitAction } from "../protocol/constants.ts";
import { Action } from "../protocol/names.ts";
import { below, factPath, splitFactPath } from "./paths.ts";
import { mapPredicates, type Predicate } from "./predicate.ts";
import type { SkillRules, Transition } from "./schema.ts";

/** Paths whose values are ids. Elsewhere a value that happens to equal an id means something else. */
const HOLDS_IDS = /(_source|^envelope\.\w+_id|^state\.lease\.(issuer|grantee))$/;

/** Fits a policy file to another home by renaming the devices, facts and principals that it mentions. */
export function bindRules(artifact: SkillRules, bindings: Record<string, string>): SkillRules {
  const renames = new Map(Object.entries(bindings));
  const unused = new Set(renames.keys());

  function name(old: string): string {
    unused.delete(old);
    return renames.get(old) ?? old;
  }

  function action(old: string): string {
    const { verb, device } = splitAction(old);
    return `${verb}(${name(device)})`;
  }

  function path(old: string): string {
    const device = below("state.devices", old);
    if (device !== undefined) return `state.devices.${name(device)}`;
    if (old.startsWith("envelope.")) return old;
    const { fact, aspect } = splitFactPath(old);
    return factPath(name(fact), aspect);
  }

  function value(field: string, old: Json): Json {
    if (Array.isArray(old)) return old.map((item) => value(field, item));
    if (typeof old !== "string") return old;
    if (Action.safeParse(old).success) return action(old);
    return HOLDS_IDS.test(field) ? name(old) : old;
  }

  function predicate(old: Predicate): Predicate {
    if (old.op === "within_hours") return old;
    const field = path(old.field);
    switch (old.op) {
      case "quorum":
        return { ...old, field, sources: old.sources?.map(name) };
      case "eq":
      case "neq":
      case "includes":
        return { ...old, field, value: value(field, old.value) };
      case "in":
      case "not_in":
        return { ...old, field, values: old.values.map((item) => value(field, item)) };
      case "eq_field":
        return { ...old, field, other_field: path(old.other_field) };
      default:
        return { ...old, field };
    }
  }

  function transition({ on, run, ...rest }: Transition): Transition {
    const subject = "fact" in on ? { fact: name(on.fact) } : "action" in on ? { action: action(on.action) } : {};
    return { ...rest, on: { ...on, ...subject }, run: run && action(run) };
  }

  const transitions = artifact.transitions.map(transition);
  const contracts = artifact.contracts.map((one) => ({ ...one, from: one.from.map(name), to: one.to.map(name) }));
  const policies = artifact.policies.map((policy) => ({
    ...policy,
    action: action(policy.action),
    guards: policy.guards.map((guard) => mapPredicates(guard, predicate)),
    deny: policy.deny.map((deny) => mapPredicates(deny, predicate)),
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
  return { ...artifact, policies, transitions, contracts };
}
