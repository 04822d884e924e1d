// A whole Skill in words, for `skill show`.
import { canonical } from "../base/json.ts";
import { formatCount, formatList } from "../base/text.ts";
import type { Permissions } from "../review/permissions.ts";
import type { CompiledPolicy } from "./compile.ts";
import type { Contract } from "./contracts.ts";
import { describeActions, describeTransition, termsOf, termsOfHouseRule } from "./describe.ts";
import type { SkillRules } from "./schema.ts";

/** What a Skill says about one subject. The subject is a list of actions, or a key such as `transitions`. */
export interface Section {
  subject: string;
  terms: string[];
}

/** Describes each action with the house-wide rules that cover it, and then the keys that concern the whole Skill. */
export function describeSkill(skill: Omit<SkillRules, "policies"> & { policies: CompiledPolicy[] }): Section[] {
  const { states, initial, transitions, contracts, permissions } = skill;
  return [
    ...actionSections(skill.policies),
    { subject: "states", terms: states.map((state) => (state === initial ? `${state}, in which it starts` : state)) },
    { subject: "transitions", terms: transitions.map(describeTransition) },
    { subject: "contracts", terms: contracts.map(describeContract) },
    { subject: "permissions", terms: permissions ? describeCap(permissions) : [] },
  ].filter(({ terms }) => terms.length > 0);
}

/** Actions with the same terms, such as the members of a group, share a section. */
function actionSections(policies: CompiledPolicy[]): Section[] {
  const sections = new Map<string, { actions: string[]; terms: string[] }>();
  for (const { action, own, rules } of policies) {
    const terms = [...termsOf(own), ...rules.flatMap(termsOfHouseRule)];
    const key = canonical(terms);
    sections.set(key, { actions: [...(sections.get(key)?.actions ?? []), action], terms });
  }
  return [...sections.values()].map(({ actions, terms }) => ({
    subject: describeActions(actions),
    terms,
  }));
}

function describeContract({ from, to, types, payload, max_hops }: Contract): string {
  return [
    `${formatList(from, "or")} may send ${formatList(to, "or")} a ${formatList(types, "or")}`,
    ...(payload ? [`whose payload fits ${canonical(payload)}`] : []),
    ...(max_hops === undefined ? [] : [`after at most ${formatCount(max_hops, "hop")}`]),
  ].join(", ");
}

function describeCap(permissions: Permissions): string[] {
  const granted = Object.entries(permissions).flatMap(([kind, targets]) => {
    if (targets === true) return `${kind}, of anything`;
    return targets && targets.length > 0 ? `${kind}, of ${formatList(targets, "or")}` : [];
  });
  return granted.length > 0
    ? granted.map((effect) => `a tool call may have the effect ${effect}`)
    : ["a tool call may have no effect"];
}
