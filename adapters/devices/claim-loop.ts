import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Delivered } from "../../client/index.ts";
import { messageOf } from "../../core/base/errors.ts";
import { clip } from "../../core/base/text.ts";
import type { Log } from "../../core/ports/log.ts";
import { splitAction } from "../../core/protocol/constants.ts";
import type { Device, MoveRequest } from "./device.ts";
import type { Reporter } from "./reporter.ts";

const BUSY_RETRY_MS = 250;

interface TaskKey {
  requester_id: string;
  task_id: string;
}

export interface ClaimLoop {
  /** Claims a safety move, or a `stop`, now, whatever is ahead of it in the inbox. */
  claimAtOnce(task: TaskKey): void;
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
  /** Only one command at a time waits for a grant ahead of the inbox. The next heartbeat names the others again. */
  let isClaimingAtOnce = false;
  /** The commands that were taken ahead of the inbox, and have not yet ended. */
  const aheadOfInbox = new Set<Promise<void>>();

  /**
   * Returns the move that the gateway grants, if it grants one. The action comes from that grant, never from the inbox.
   * The gateway grants each task once, and one task at a time, apart from a `stop`.
   */
  async function askForGrant(task: TaskKey): Promise<MoveRequest | undefined> {
    while (!stopping) {
      await device.beforeClaim?.();
      const obstacle = device.obstacle();
      const askedAt = performance.now();
      const claim = await client.call("claim", { ...task, unable: obstacle && clip(obstacle, 500) });
      if (claim.kind === "granted") {
        const goodUntil = askedAt + claim.valid_sec * 1000;
        return { verb: splitAction(claim.action).verb, args: claim.args, goodUntil };
      }
      if (claim.kind !== "busy") return undefined;
      await sleep(BUSY_RETRY_MS);
    }
    throw new Error("the adapter is stopping");
  }

  async function performAndReport(task: TaskKey, move: MoveRequest | undefined): Promise<void> {
    if (move) await reporter.result({ ...task, ...(await device.perform(move)) });
  }

  /** The envelope only says which task to ask about. */
  async function wake(envelope: Delivered): Promise<void> {
    if (envelope.type !== "command") return;
    const task = { requester_id: envelope.sender_id, task_id: envelope.task_id };
    await performAndReport(task, await askForGrant(task));
  }

  const onError = (error: unknown) =>
    log.warn(
      { event: "claim_delayed", device: device.id },
      `a command for ${device.id} must wait: ${messageOf(error)}`,
    );

  const subscription = await client.receive(wake, { inbox: device.id, onError });

  return {
    claimAtOnce(task) {
      if (isClaimingAtOnce) return;
      isClaimingAtOnce = true;
      const ended: Promise<void> = askForGrant(task)
        .finally(() => {
          isClaimingAtOnce = false;
        })
        .then((move) => performAndReport(task, move))
        .catch(onError)
        .finally(() => aheadOfInbox.delete(ended));
      aheadOfInbox.add(ended);
    },

    async stop() {
      stopping = true;
      await Promise.all([subscription.stop(), ...aheadOfInbox]);
    },
  };
}
