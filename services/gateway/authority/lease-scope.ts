import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { findVerb } from "../../../core/devices/verbs.ts";
import { expandAction } from "../../../core/policy/groups.ts";
import { splitAction } from "../../../core/protocol/constants.ts";

/** Keeps a lease small enough for a page of leases and for an audit row. */
const MAX_ACTIONS = 1000;

const invalid = (message: string) => new SkillguardError("invalid", message);

/**
 * Lists the actions that a new lease covers. A group is replaced by its present members, so that a member that is added
 * later widens no lease. Throws `invalid` if a device does not exist or lacks the verb.
 */
export function leaseScope(asked: string[], config: Config): string[] {
  const scope = [...new Set(asked.flatMap((action) => actionsFor(action, config)))];
  if (scope.length <= MAX_ACTIONS) return scope;
  throw invalid(`the lease would cover ${scope.length} actions, and the limit is ${MAX_ACTIONS}. Grant several leases`);
}

function actionsFor(asked: string, { devices, groups }: Config): string[] {
  const { device: name } = splitAction(asked);
  if (!devices.has(name) && !groups.has(name))
    throw invalid(unknownNameMessage("device", name, [...devices.keys(), ...groups.keys()]));
  const actions = expandAction(asked, groups);
  const fault = actions.map((action) => findVerb(devices, action)).find((verb) => typeof verb === "string");
  if (fault) throw invalid(groups.has(name) ? `${asked} does not fit every member of ${name}. ${fault}` : fault);
  return actions;
}
