import { unknownNameMessage } from "../base/text.ts";
import type { Issue } from "../input/issues.ts";
import type { ConfigFile } from "./schema.ts";

/** Checks that only agents have `sees`, and that each entry names a device, a group or a fact. */
export function* checkSees(file: ConfigFile): Generator<Issue> {
  for (const [id, { role, sees }] of file.principals) {
    if (sees === undefined) continue;
    const path = ["principals", id, "sees"];
    if (role !== "agent") {
      yield { path, inKey: true, message: `sees is for agents, and ${id} has the role ${role}` };
      continue;
    }
    for (const [index, name] of sees.entries()) {
      const message = entryError(name, file);
      if (message) yield { path: [...path, index], message };
    }
  }
}

function entryError(name: string, { adapters, groups, facts, principals }: ConfigFile): string | undefined {
  const devices = [...adapters.values()].flatMap((adapter) => [...adapter.devices.keys()]);
  const names = [...devices, ...groups.keys(), ...facts.keys()];
  if (names.includes(name)) return undefined;

  const sensor = [...adapters.values()].flatMap((adapter) => adapter.sensors.get(name) ?? [])[0];
  if (sensor) return `${name} is a sensor. Name the fact that it reports, ${sensor.fact}`;
  if (principals.has(name)) return `${name} is a principal. An agent sees the principals in its may_message`;
  return unknownNameMessage("device, group or fact", name, names);
}
