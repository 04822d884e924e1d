import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Delivered } from "../../client/index.ts";
import { messageOf } from "../../core/base/errors.ts";
import { clip } from "../../core/base/text.ts";
import type { Log } from "../../core/ports/log.ts";
import { splitAction } from "../../core/protocol/constants.ts";
import type { Device } from "./device.ts";
import type { Reporter } from "./reporter.ts";

const BUSY_RETRY_MS = 250;

interface TaskKey {
  requester_id: string;
  task_id: string;
}

export interface ClaimLoop {
  /** Claims a safety move, or a `stop`, now, whatever is ahead of it in the inbox. */
  takeSafetyMove(task: TaskKey): void;
  stop(): Promise<void>;
}

/**
 * Reads a device's inbox, claims each command, performs it and reports the result. Each device has its own loop, so
 * that a slow lock delays nothing else.
 */
export async function startClaimLoop(
  client: Client,
  device: Device,
  reporter: Pick<Reporter, "result">,
  log: Log,
): Promise<ClaimLoop> {
  let stopping = false;
  let safetyMove: Promise<void> | undefined;

  /**
   * The action comes from the gateway's grant, never from the inbox. The gateway grants each task once, and one task at
   * a time.
   */
  async function claimAndPerform(task: TaskKey): Promise<void> {
    while (!stopping) {
      await device.beforeClaim?.();
      const obstacle = device.obstacle();
      const askedAt = performance.now();
      const claim = await client.call("claim", { ...task, unable: obstacle && clip(obstacle, 500) });
      if (claim.kind === "granted") {
        const goodUntil = askedAt + claim.valid_sec * 1000;
        const result = await device.perform({ verb: splitAction(claim.action).verb, args: claim.args, goodUntil });
        return reporter.result({ ...task, ...result });
      }
      if (claim.kind !== "busy") return;
      await sleep(BUSY_RETRY_MS);
    }
    throw new Error("the adapter is stopping");
  }

  /** The envelope only says which task to ask about. */
  async function wake(envelope: Delivered): Promise<void> {
    if (envelope.type === "command")
      await claimAndPerform({ requester_id: envelope.sender_id, task_id: envelope.task_id });
  }

  const onError = (error: unknown) =>
    log.warn(
      { event: "claim_delayed", device: device.id },
      `a command for ${device.id} must wait: ${messageOf(error)}`,
    );

  const subscription = await client.receive(wake, { inbox: device.id, onError });

  return {
    takeSafetyMove(task) {
      safetyMove ??= claimAndPerform(task)
        .catch(onError)
        .finally(() => {
          safetyMove = undefined;
        });
    },

    async stop() {
      stopping = true;
      await Promise.all([subscription.stop(), safetyMove]);
    },
  };
}
