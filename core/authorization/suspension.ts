import type { Failure } from "../tasks/task.ts";
import type { WorldSnapshot } from "./world.ts";

/** Who is behind a message: its sender, and the agents whose delegations led to it. */
interface Senders {
  sender: string;
  origin: string;
  via?: string[];
}

/**
 * Fails a message from a suspended agent, and a message that another agent sends on its behalf.
 * Like a freeze, a suspension never stops an owner.
 */
export function suspensionFailures(
  { sender, origin, via = [] }: Senders,
  { isSuspended, owners }: Pick<WorldSnapshot, "isSuspended" | "owners">,
): Failure[] {
  if (owners.includes(sender)) return [];
  const agent = [...new Set([sender, origin, ...via])].find(isSuspended);
  if (agent === undefined) return [];
  const what = agent === sender ? `${agent} is suspended` : `${agent} delegated this work, and is suspended`;
  return [{ id: "suspended", reason: `${what}; an owner can run: skillguard resume ${agent}` }];
}
