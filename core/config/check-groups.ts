import { unknownNameMessage } from "../base/text.ts";
import type { Issue } from "../input/issues.ts";
import { GATEWAY } from "../protocol/names.ts";
import type { Config } from "./resolve.ts";

/** Checks that each group has a name of its own, and lists only devices, each of them once. */
export function* checkGroups(config: Config): Generator<Issue> {
  for (const [name, members] of config.groups) {
    const holder = holderOf(name, config);
    if (holder)
      yield {
        path: ["groups", name],
        inKey: true,
        message: `"${name}" is already the name of ${holder}. Rename the group`,
      };

    for (const [index, member] of members.entries()) {
      const message = members.indexOf(member) < index ? `${name} lists ${member} twice` : memberError(member, config);
      if (message) yield { path: ["groups", name, index], message };
    }
  }
}

/** Says what else has this name. A fact counts too, because `sees` and `--bind` name facts and groups side by side. */
function holderOf(name: string, { devices, sensors, facts, adapters, principals }: Config): string | undefined {
  if (name === GATEWAY) return "the gateway itself";
  if (devices.has(name)) return "a device";
  if (sensors.has(name)) return "a sensor";
  if (facts.has(name)) return "a fact";
  if (adapters.has(name)) return "an adapter";
  return principals.has(name) ? "a principal" : undefined;
}

function memberError(member: string, config: Config): string | undefined {
  if (config.devices.has(member)) return undefined;
  if (config.groups.has(member))
    return `${member} is a group, and a group holds only devices. List its members instead`;
  const holder = holderOf(member, config);
  return holder
    ? `${member} is ${holder}, and a group holds only devices`
    : unknownNameMessage("device", member, config.devices.keys());
}
