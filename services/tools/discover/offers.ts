// Chooses a starter Skill for each discovered device that has no policy. Devices of one sort share a Skill, through a group.
import { join } from "node:path";
import type { JsonObject } from "../../../core/base/json.ts";
import type { Config } from "../../../core/config/resolve.ts";
import type { KindName } from "../../../core/devices/kinds/index.ts";
import { bindRules } from "../../../core/policy/bind.ts";
import { describePolicy } from "../../../core/policy/describe.ts";
import { loadPolicies } from "../../../core/policy/load.ts";
import { digestOfSkill, type SkillPackage } from "../../../core/policy/skill.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { LoadedSkill } from "../../gateway/skills/registry.ts";
import { readSkill } from "../../home/skill-folder.ts";
import { STARTER_SKILLS } from "../../system/installation.ts";
import { createIdMaker } from "./ids.ts";
import type { Found } from "./index.ts";

/** The starter Skill for each kind. Each Skill is written for a group that has the Skill's own name. */
const STARTERS: Record<KindName, string | undefined> = {
  light: "lights",
  relay: "switches",
  cover: "covers",
  climate: "thermostats",
  lock: "locks",
  generic: undefined,
};
/** For the covers that let people in. */
const ENTRANCE_STARTER = "gates";

/** No new device gets one of these ids, so that a group can have its Skill's name. */
export const STARTER_NAMES = [...Object.values(STARTERS).flatMap((name) => name ?? []), ENTRANCE_STARTER];

export interface Offer {
  /** The Skill, bound to the group that has its name. */
  skill: SkillPackage;
  /** The devices that would come under the Skill. */
  devices: string[];
  /** What the config needs first: the group, or its new members. */
  additions: JsonObject;
  /** Whether an earlier run installed the Skill, so that the devices need only join its group. */
  isInstalled: boolean;
}

export function offersFor(found: Found[], config: Config, installed: LoadedSkill[]): Offer[] {
  const governed = installed.flatMap(({ policies }) => policies.map(({ action }) => splitAction(action).device));
  // The relay of an opener takes no commands of its own.
  const openerRelays = [...config.devices.values()].map((device) => Reflect.get(device, "relay"));
  const byStarter = new Map<string, Set<string>>();
  for (const { id, part } of found) {
    const kind = config.devices.get(id)?.kind;
    const starter = kind === "cover" && part.isEntrance ? ENTRANCE_STARTER : kind && STARTERS[kind];
    if (!starter || governed.includes(id) || openerRelays.includes(id)) continue;
    byStarter.set(starter, (byStarter.get(starter) ?? new Set<string>()).add(id));
  }
  return [...byStarter].map(([starter, devices]) => offerOf(starter, [...devices], config, installed));
}

function offerOf(starter: string, devices: string[], config: Config, installed: LoadedSkill[]): Offer {
  const shipped = readSkill(join(STARTER_SKILLS, starter));
  const boundTo = (name: string) => ({ ...shipped, name, bind: name === starter ? {} : { [starter]: name } });
  const joining = (name: string) => ({ skill: boundTo(name), devices, additions: { groups: { [name]: devices } } });

  const earlier = installed.find(
    ({ name, digest }) => config.groups.has(name) && digest === digestOfSkill(boundTo(name)),
  );
  if (earlier) return { ...joining(earlier.name), isInstalled: true };

  // The group is there already if its Skill has been removed. A group of any other name or members is the owner's own.
  const isFree = (name: string) => !installed.some((skill) => skill.name === name);
  const isOurs = ([name, members]: [string, string[]]) =>
    name.replace(/_\d+$/, "") === starter && isFree(name) && members.toSorted().join() === devices.toSorted().join();
  const [group] = [...config.groups].find(isOurs) ?? [];
  if (group) return { skill: boundTo(group), devices, additions: {}, isInstalled: false };

  const ids = createIdMaker(config, installed);
  let name = ids.take(starter);
  while (!isFree(name)) name = ids.take(starter);
  return { ...joining(name), isInstalled: false };
}

/** Says in words what an offered Skill permits. Actions with the same terms share a line. */
export function termsOfOffer({ skill }: Offer): string[] {
  const { policies } = bindRules(loadPolicies(skill.policy, skill.policy_file), skill.bind);
  const verbsByTerms = new Map<string, string[]>();
  for (const policy of policies) {
    const terms = describePolicy(policy);
    verbsByTerms.set(terms, [...(verbsByTerms.get(terms) ?? []), splitAction(policy.action).verb]);
  }
  return [...verbsByTerms].map(([terms, verbs]) => `${verbs.join(", ")}: ${terms}`);
}
