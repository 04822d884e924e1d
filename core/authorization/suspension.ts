import type { Command, Failure } from "../tasks/task.ts";
import type { WorldSnapshot } from "./world.ts";

/** Fails a command from an agent that an owner has suspended. */
export function suspensionFailures({ sender }: Command, world: WorldSnapshot): Failure[] {
  if (!world.isSuspended(sender)) return [];
  return [{ id: "suspended", reason: `an owner has suspended ${sender}` }];
}
