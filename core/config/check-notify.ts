import { unknownNameMessage } from "../base/text.ts";
import type { Issue } from "../input/issues.ts";
import { addressOf, connectionFor } from "./notify.ts";
import type { ConfigFile } from "./schema.ts";

/** Checks that each notify target can be reached, and that whoever reads it can answer as one owner at most. */
export function* checkNotify({ notify, principals, adapters }: ConfigFile): Generator<Issue> {
  const owners = [...principals].filter(([, { role }]) => role === "owner").map(([id]) => id);
  const ownerAt = new Map<string, string>();

  for (const [index, target] of notify.entries()) {
    if ("home_assistant" in target) {
      const connection = connectionFor(target, adapters);
      if ("lacks" in connection)
        yield { path: ["notify", index], message: `${target.home_assistant} needs ${connection.lacks}` };
    }

    const { owner } = target;
    if (owner === undefined) continue;
    const path = ["notify", index, "owner"];
    const role = principals.get(owner)?.role;
    if (role === undefined) yield { path, message: unknownNameMessage("owner", owner, owners) };
    else if (role !== "owner") yield { path, message: `${owner} has the role ${role}, and only owners answer holds` };

    const first = ownerAt.get(addressOf(target)) ?? owner;
    ownerAt.set(addressOf(target), first);
    if (first !== owner) {
      const advice = "Give each owner a target of their own";
      yield { path, message: `${first} and ${owner} share a target, so either could answer as both. ${advice}` };
    }
  }
}
