import { setTimeout as sleep } from "node:timers/promises";
import type { JetStreamManager } from "@nats-io/jetstream";
import type { Log } from "../../core/ports/log.ts";
import type { ConfigAndKeys } from "../../core/protocol/credential.ts";
import { dropLostConsumers } from "./consumer-recovery.ts";
import { syncStreams } from "./streams.ts";

const RETRY_MS = 1000;

/** Keeps the mailboxes true to the newest set-up, one change at a time. */
export function createStreamKeeper(manager: JetStreamManager, first: ConfigAndKeys, log: Log) {
  let setup = first;
  let last: Promise<void> = Promise.resolve();

  function inTurn(change: () => Promise<void>): Promise<void> {
    const done = last.then(change);
    last = done.catch(() => {});
    return done;
  }

  async function sync(next: ConfigAndKeys, attempts: number): Promise<void> {
    setup = next;
    try {
      await inTurn(() => syncStreams(manager, setup));
    } catch (error) {
      if (attempts === 1) throw error;
      await sleep(RETRY_MS);
      await sync(setup, attempts - 1);
    }
  }

  /** For a broker that has just started, perhaps after a crash. */
  const mend = () =>
    inTurn(async () => {
      for (const stream of await dropLostConsumers(manager))
        log.warn({ event: "inbox_mended", stream }, `${stream} had lost its place, and is read again from its start`);
      await syncStreams(manager, setup);
    });

  return {
    sync,
    mend,
    /** Goes on trying, since the broker may die again meanwhile. */
    async mendPatiently(isOver: () => boolean): Promise<void> {
      while (
        !isOver() &&
        !(await mend().then(
          () => true,
          () => false,
        ))
      )
        await sleep(RETRY_MS, undefined, { ref: false });
    },
  };
}
