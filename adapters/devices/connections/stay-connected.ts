import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../../../core/base/errors.ts";
import type { Log } from "../../../core/ports/log.ts";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 10_000;
const OUTAGE_MS = 60_000;

/** A fault that waiting will not mend, such as a wrong password. */
export class Misconfigured extends Error {}

/**
 * One attempt to connect, and the connection that it makes. Aborting it, with the reason, closes the connection and
 * fails whatever waits on it.
 */
export type Attempt = AbortController;

/** How to connect to one peer. */
export interface ConnectionPlan {
  /** The peer's name in messages, such as "the MQTT broker at mqtt://127.0.0.1". */
  peer: string;
  /** Resolves once the connection is fit for use. */
  open(attempt: Attempt): Promise<void>;
  onDown(trouble: string): void;
}

export interface Connection {
  /** Resolves when the first attempt has succeeded or failed. */
  tried: Promise<void>;
  trouble(): string | undefined;
  stop(): Promise<void>;
}

/** Settles as `work` does, but rejects at once if the attempt is aborted first. */
export function unlessAborted<T>({ signal }: Attempt, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(signal.reason);
    if (signal.aborted) fail();
    signal.addEventListener("abort", fail);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", fail));
  });
}

/** Returns a way to start `ask` in the background. A call does nothing while an earlier one is still waiting for its answer. */
export function oneAtATime(ask: () => Promise<void>): () => void {
  let isWaiting = false;
  const finish = () => {
    isWaiting = false;
  };
  return () => {
    if (isWaiting) return;
    isWaiting = true;
    // A failure needs no handling here, because the heartbeat closes a connection whose peer has gone.
    void ask().then(finish, finish);
  };
}

/**
 * Connects, and reconnects with backoff until it is stopped. Attempts share nothing, so a write cannot wait in a queue
 * and go out on a later connection.
 */
export function stayConnected(plan: ConnectionPlan, log: Log, alert: (reason: string) => void): Connection {
  const stopping = new AbortController();
  let attempt = new AbortController();
  let trouble: string | undefined = `still connecting to ${plan.peer}`;
  let outage: { since: number; alerted: boolean } | undefined;
  let markTried = () => {};
  const tried = new Promise<void>((resolve) => {
    markTried = resolve;
  });

  /** Connects, and waits until the connection is lost. It never resolves: it throws the reason. */
  async function connectUntilLost(): Promise<void> {
    await unlessAborted(attempt, plan.open(attempt));
    log.info({ event: "link_up" }, `connected to ${plan.peer}`);
    trouble = outage = undefined;
    markTried();
    await unlessAborted(attempt, new Promise(() => {}));
  }

  function noteFailure(error: unknown): void {
    const message = `no connection to ${plan.peer}: ${messageOf(error) || codeOf(error)}`;
    if (message !== trouble) log.warn({ event: "link_down" }, `${message}; trying again`);
    trouble = message;
    plan.onDown(message);
    markTried();

    outage ??= { since: performance.now(), alerted: false };
    if (outage.alerted || !(error instanceof Misconfigured || performance.now() - outage.since > OUTAGE_MS)) return;
    outage.alerted = true;
    alert(message);
  }

  async function run(): Promise<void> {
    for (let wait = FIRST_WAIT_MS; !stopping.signal.aborted; wait *= 2) {
      const began = performance.now();
      attempt = new AbortController();
      // Each command under way listens for the end of the connection, and a house may switch many lights at once.
      setMaxListeners(0, attempt.signal);
      const error = await connectUntilLost().catch((cause: unknown) => cause);
      attempt.abort(error);
      if (stopping.signal.aborted) return;

      const wasSteady = trouble === undefined && performance.now() - began > LONGEST_WAIT_MS;
      wait = wasSteady ? FIRST_WAIT_MS : Math.min(wait, LONGEST_WAIT_MS);
      noteFailure(error);
      await sleep(wait, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  // Start a turn later, so that every driver has said what it listens for.
  const running = Promise.resolve().then(run);

  return {
    tried,
    trouble: () => trouble,
    stop() {
      stopping.abort();
      attempt.abort(new Error("the adapter is stopping"));
      return running;
    },
  };
}
