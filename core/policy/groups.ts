// A group is a name for several devices. An action on a group, such as `unlock(doors)`, means that action on each member.
import type { Path } from "../input/issues.ts";
import { splitAction } from "../protocol/constants.ts";
import { mapPredicates, type Predicate } from "./predicate.ts";
import type { Policy, SkillRules, Transition } from "./schema.ts";

/** The members of each group, by the group's name. */
export type Groups = ReadonlyMap<string, readonly string[]>;

/** Returns the action on each member of the group that `action` names. An action on a device is returned as it is. */
export function expandAction(action: string, groups: Groups): string[] {
  const { verb, device } = splitAction(action);
  return groups.get(device)?.map((member) => `${verb}(${member})`) ?? [action];
}

/** Lists the groups that a device is in. */
export function groupsOf(device: string, groups: Groups): string[] {
  return [...groups].filter(([, members]) => members.includes(device)).map(([name]) => name);
}

/** Lists the actions that a transition sends. There are several if it runs an action on a group. */
export function actionsRunBy({ run, members }: Transition): string[] {
  return members ?? (run ? [run] : []);
}

export interface ExpandedRules extends SkillRules {
  /** Turns a path into these rules into the path of the same place in the rules as they were written. */
  pathAsWritten(path: Path): Path;
}

/** Gives each member of a group its own copy of the group's policy, and of each transition that waits for the group. */
export function expandGroups(rules: SkillRules, groups: Groups): ExpandedRules {
  const copies = {
    policies: rules.policies.map((policy) => policiesForMembers(policy, groups)),
    transitions: rules.transitions.map((transition) => transitionsForMembers(transition, groups)),
  };

  function pathAsWritten(path: Path): Path {
    const [list, index, ...rest] = path;
    if ((list !== "policies" && list !== "transitions") || typeof index !== "number") return path;
    const origins = copies[list].flatMap((made, origin) => made.map(() => origin));
    return [list, origins[index] ?? index, ...rest];
  }

  return { ...rules, policies: copies.policies.flat(), transitions: copies.transitions.flat(), pathAsWritten };
}

function policiesForMembers(policy: Policy, groups: Groups): Policy[] {
  const group = policy.action;
  if (!groups.has(splitAction(group).device)) return [policy];
  return expandAction(group, groups).map((action) => {
    // A lease lists the members' actions and never the group's, so a guard must look for the member's action there.
    const forMember = (predicate: Predicate): Predicate =>
      predicate.op === "includes" && predicate.value === group ? { ...predicate, value: action } : predicate;
    return { ...policy, action, group, guards: policy.guards.map((guard) => mapPredicates(guard, forMember)) };
  });
}

function transitionsForMembers(transition: Transition, groups: Groups): Transition[] {
  const { on, run } = transition;
  const runsGroup = run !== undefined && groups.has(splitAction(run).device);
  const expanded = runsGroup ? { ...transition, members: expandAction(run, groups) } : transition;
  if (!("action" in on)) return [expanded];
  return expandAction(on.action, groups).map((action) => ({ ...expanded, on: { ...on, action } }));
}
