// Works out what one agent may do: without a lease, under each of its leases, and through others.
import { mayGoWithoutLease } from "../../authorization/choose-lease.ts";
import { actionPhrases, describeActions } from "../../base/action-words.ts";
import { groupBy } from "../../base/group-by.ts";
import { formatList } from "../../base/text.ts";
import type { Config } from "../../config/resolve.ts";
import { canPerform } from "../../devices/verbs.ts";
import { splitAction } from "../../protocol/constants.ts";
import type { CompiledPolicy } from "../compile.ts";
import { actionsRunBy } from "../groups.ts";
import type { SkillRules } from "../schema.ts";
import type { Ability, Term } from "./ability.ts";
import { originsOf } from "./narrow.ts";
import { canSetOff } from "./routines.ts";
import { factName } from "./statements.ts";
import { termsFor } from "./terms.ts";

/** The parts of a home that say what its agents may do. */
export interface Rulebook {
  config: Config;
  /** The installed Skills that fit the config. */
  skills: (Omit<SkillRules, "policies"> & { name: string; policies: CompiledPolicy[] })[];
  isHiddenFrom(agent: string, device: string): boolean;
}

export interface AgentAccess {
  withoutLease: Ability[];
  /** What a lease with this scope lets the agent do, and a sentence for each part of the scope that stays blocked. */
  underLease(scope: string[]): { abilities: Ability[]; blocked: string[] };
  /** How the agent can move devices without commanding them, if its leases cover these actions. */
  indirectly(leased: string[]): string[];
}

export function accessOf(agent: string, { config, skills, isHiddenFrom }: Rulebook): AgentAccess {
  const origins = originsOf(agent, config);
  const policies = new Map(skills.flatMap((skill) => skill.policies.map((policy) => [policy.action, policy])));

  function termsOf(action: string, hasLease: boolean): Term[] | undefined {
    const policy = policies.get(action);
    const { verb, device: id } = splitAction(action);
    const device = config.devices.get(id);
    if (!policy || !device || !canPerform(device, verb)) return undefined;
    if (!hasLease && (!mayGoWithoutLease(policy) || isHiddenFrom(agent, id))) return undefined;
    return termsFor(policy, { agent, origins, action, hasLease }, config);
  }

  function abilitiesAmong(actions: Iterable<string>, hasLease: boolean): Ability[] {
    const allowed = [...actions].flatMap((action) => {
      const terms = termsOf(action, hasLease);
      return terms ? { action, terms } : [];
    });
    return [...groupBy(allowed, ({ terms }) => JSON.stringify(terms)).values()].map((alike) => {
      const actions = alike.map(({ action }) => action);
      return { actions, what: actionPhrases(actions, config), terms: alike[0].terms.map(forEachOf(actions)) };
    });
  }

  function whyBlocked(action: string): string {
    return policies.has(action)
      ? `its policy or its device never lets ${agent} do this`
      : "no working Skill has a policy for it";
  }

  const withoutLease = abilitiesAmong(policies.keys(), false);
  return {
    withoutLease,

    underLease(scope) {
      const abilities = abilitiesAmong(scope, true);
      const allowed = new Set(abilities.flatMap(({ actions }) => actions));
      const others = scope.filter((action) => !allowed.has(action));
      const blocked = [...groupBy(others, whyBlocked)].map(
        ([why, actions]) => `“${describeActions(actions, config)}” stays blocked, because ${why}`,
      );
      return { abilities, blocked };
    },

    indirectly(leased) {
      const actions = [...leased, ...withoutLease.flatMap((ability) => ability.actions)];
      const facts = [...config.facts].filter(([, { sources }]) => sources.includes(agent)).map(([fact]) => fact);
      const factNames = facts.map((fact) => factName(fact, config));
      const peers = config.principals.get(agent)?.may_message ?? [];
      const setOff = skills
        .filter((skill) => canSetOff(skill, facts, actions))
        .flatMap(({ name, transitions }) => {
          const sent = [...new Set(transitions.flatMap(actionsRunBy))];
          return sent.length > 0 ? `Set off the Skill ${name}, which can then: ${describeActions(sent, config)}` : [];
        });
      return [
        ...(peers.length > 0 ? [`Ask ${formatList(peers, "or")} to act for it`] : []),
        ...(facts.length > 0 ? [`Report ${formatList(factNames, "and")}, and policies believe it`] : []),
        ...setOff,
      ];
    },
  };
}

/** Each action has a budget and a cooldown of its own, so a limit must not read as one for all of them. */
const forEachOf = (actions: string[]) => (term: Term) =>
  term.kind === "limit" && actions.length > 1 ? { ...term, text: `${term.text}, for each of these actions` } : term;
