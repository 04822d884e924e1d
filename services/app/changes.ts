// Applies a new config, or a change of credentials, to a home that is running.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";
import type { ConfigAndKeys } from "../../core/protocol/credential.ts";
import type { Output } from "../../core/protocol/operations/index.ts";

const LAST_ANSWER_MS = 100;
const RETRY_MS = 5000;

type Changes = Output<"reload">;

interface Steps<Next> {
  /** Stops the adapters that cannot go on under `next`. */
  retire(next: Next): Promise<void>;
  /** Puts the change in force in the gateway, and writes the credential files. */
  adopt(next: Next, actor: string): Changes;
  /** Brings the broker and the adapters up to date with the change that is in force. It can be run again. */
  announce(): Promise<void>;
}

export interface ChangeQueue<Next> {
  /** Changes are made one at a time, and `plan` runs when the one before has ended. */
  change(actor: string, plan: () => Next): Promise<Changes>;
  /** Makes later changes wait for this work. */
  waitFor(work: Promise<unknown>): void;
  stop(): Promise<void>;
}

export function createChangeQueue<Next extends ConfigAndKeys>(steps: Steps<Next>, log: Log): ChangeQueue<Next> {
  let last: Promise<unknown> = Promise.resolve();
  let retryTimer: NodeJS.Timeout | undefined;

  /** A failure is thrown, and is also tried again later, since the change is in force by now. */
  async function announce(): Promise<void> {
    clearTimeout(retryTimer);
    try {
      await steps.announce();
    } catch (error) {
      log.warn({ event: "change_delayed" }, `the broker or an adapter has yet to follow a change: ${messageOf(error)}`);
      retryTimer = setTimeout(() => {
        last = last.then(announce).catch(() => {});
      }, RETRY_MS);
      throw error;
    }
  }

  async function apply(next: Next, actor: string, answer: (changes: Changes) => void): Promise<void> {
    // While they can still report it: a relay whose adapter is going away must be switched off.
    await steps.retire(next);
    const changes = steps.adopt(next, actor);
    // The next step ends the connection of a caller that has revoked itself, so its answer has to go first.
    if (changes.revoked.includes(actor)) {
      answer(changes);
      await sleep(LAST_ANSWER_MS);
    }
    const onlyRevokes = changes.issued.length === 0 && changes.revoked.length > 0;
    await announce().catch((error) => {
      // The gateway already refuses a revoked credential, so a revoke has not failed.
      if (!onlyRevokes) throw error;
    });
    answer(changes);
  }

  return {
    change: (actor, plan) =>
      new Promise((resolve, reject) => {
        last = last.then(() => apply(plan(), actor, resolve)).catch(reject);
      }),
    waitFor(work) {
      last = work.catch(() => {});
    },
    async stop() {
      await last;
      clearTimeout(retryTimer);
    },
  };
}
