// Decides whether a device command may run, from its policy and a snapshot of the world.
// `decide` runs when the command is sent, and again in claim.ts just before the device moves. Start reading here.
import { formatDuration } from "../base/time.ts";
import { type CompiledPolicy, noPolicy } from "../policy/compile.ts";
import { splitAction } from "../protocol/constants.ts";
import type { Command, Failure } from "../tasks/task.ts";
import { evaluateSpending } from "./budgets.ts";
import { evaluateAsPolicyAsks, evaluateWithBestLease } from "./choose-lease.ts";
import type { Evaluation } from "./evaluate.ts";
import { hiddenDeviceFailures } from "./hidden-device.ts";
import { staleEvidenceFailures } from "./stale-evidence.ts";
import { suspensionFailures } from "./suspension.ts";
import type { WorldSnapshot } from "./world.ts";

export type { Evaluation, Evidence } from "./evaluate.ts";

/** Decides a command. Every check runs, so that the sender learns all that stands in the way at once. */
export function decide(command: Command, world: WorldSnapshot): Evaluation {
  const { device } = splitAction(command.action);
  const hidden = hiddenDeviceFailures(device, command, world);
  const stopped = [
    ...hidden,
    ...freezeFailures(command.sender, world),
    ...suspensionFailures(command, world),
    ...world.deviceFailures(command),
  ];

  const policy = world.policyFor(command.action);
  if (policy === undefined) return { failed: [...stopped, noPolicy(command.action)] };
  if (typeof policy === "string") return { failed: [...stopped, { id: "policy", reason: policy }] };

  // The lease that opens a hidden device is chosen and spent like any other.
  const isOpenedByLease = hidden.length === 0 && world.isHiddenFrom(command.sender, device);
  const evaluated = isOpenedByLease
    ? evaluateWithBestLease(policy, command, world)
    : evaluateAsPolicyAsks(policy, command, world);
  const stale = staleEvidenceFailures(policy, command, world, evaluated);
  const cooldown = cooldownFailures(policy, world);
  const spending = evaluateSpending(policy, command, world);

  const { evidence, approval } = evaluated;
  if (evidence && spending.evidence) evidence.spending = spending.evidence;
  return { failed: [...stopped, ...evaluated.failed, ...stale, ...cooldown, ...spending.failed], evidence, approval };
}

/** Fails every sender but an owner while the home is frozen. */
export function freezeFailures(sender: string, { frozenBy, owners }: WorldSnapshot): Failure[] {
  if (frozenBy === undefined || owners.includes(sender)) return [];
  return [{ id: "frozen", reason: `${frozenBy} froze the home; only owners can send commands until it is thawed` }];
}

/** Fails an action that was last claimed less than its policy's `cooldown_sec` ago. */
function cooldownFailures({ action, cooldown_sec }: CompiledPolicy, world: WorldSnapshot): Failure[] {
  if (cooldown_sec === 0) return [];
  const elapsed = Math.max(0, world.now - (world.lastClaimOf(action) ?? -Infinity));
  if (elapsed >= cooldown_sec) return [];
  const reason = `${action} ran ${formatDuration(elapsed)} ago; it can run again in ${formatDuration(cooldown_sec - elapsed)}`;
  return [{ id: "cooldown", reason }];
}
