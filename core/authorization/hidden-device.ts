// An agent with `sees` needs a lease for each device that it does not see, whatever that device's policy asks for.
// Otherwise the agent could find every device whose policy asks for no lease.
import type { Command, Failure } from "../tasks/task.ts";
import { leaseStatus } from "./lease.ts";
import type { WorldSnapshot } from "./world.ts";

/** Fails a command to a device that is hidden from its sender, unless an active lease covers the action. */
export function hiddenDeviceFailures(device: string, { sender, action }: Command, world: WorldSnapshot): Failure[] {
  if (!world.isHiddenFrom(sender, device)) return [];
  const leases = world.leasesOf(sender).filter(({ scope }) => scope.includes(action));
  if (leases.some((lease) => leaseStatus(lease, world) === "active")) return [];
  const reason = `${device} is not in the sees of ${sender}, so ${sender} needs an active lease for ${action}`;
  return [{ id: "sees", reason }];
}
