import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../../../core/base/errors.ts";
import type { Log } from "../../../core/ports/log.ts";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 10_000;
const OUTAGE_MS = 60_000;

/** A fault that waiting will not mend, such as a wrong password. */
export class Misconfigured extends Error {}

/** One attempt's connection. Aborting it, with the reason, closes it and fails whatever waits on it. */
export type Session = AbortController;

export interface Plan {
  /** Such as "the MQTT broker at mqtt://127.0.0.1". */
  peer: string;
  /** Resolves once the connection is fit for use. */
  open(session: Session): Promise<void>;
  onDown(trouble: string): void;
}

export interface Connection {
  /** Resolves when the first attempt has succeeded or failed. */
  tried: Promise<void>;
  trouble(): string | undefined;
  stop(): Promise<void>;
}

/** Rejects when the session ends, unless the work has finished first. */
export function during<T>({ signal }: Session, work: Promise<T>): Promise<T> {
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
    // A question that fails needs no handling here, because the heartbeat ends a session whose peer has gone.
    void ask().then(finish, finish);
  };
}

/** Connects for ever, with backoff. Each attempt starts from nothing, so no write can wait in it for a later one. */
export function stayConnected(plan: Plan, log: Log, alert: (reason: string) => void): Connection {
  const stopping = new AbortController();
  let session = new AbortController();
  let trouble: string | undefined = `still connecting to ${plan.peer}`;
  let outage: { since: number; alerted: boolean } | undefined;
  let markTried = () => {};
  const tried = new Promise<void>((resolve) => {
    markTried = resolve;
  });

  /** Ends only by throwing. */
  async function attempt(): Promise<void> {
    await during(session, plan.open(session));
    log.info({ event: "link_up" }, `connected to ${plan.peer}`);
    trouble = outage = undefined;
    markTried();
    await during(session, new Promise(() => {}));
  }

  function noteFailure(error: unknown): void {
    const news = `no connection to ${plan.peer}: ${messageOf(error) || codeOf(error)}`;
    if (news !== trouble) log.warn({ event: "link_down" }, `${news}; trying again`);
    trouble = news;
    plan.onDown(news);
    markTried();

    outage ??= { since: performance.now(), alerted: false };
    if (outage.alerted || !(error instanceof Misconfigured || performance.now() - outage.since > OUTAGE_MS)) return;
    outage.alerted = true;
    alert(news);
  }

  async function run(): Promise<void> {
    for (let wait = FIRST_WAIT_MS; !stopping.signal.aborted; wait *= 2) {
      const began = performance.now();
      session = new AbortController();
      const error = await attempt().catch((cause: unknown) => cause);
      session.abort(error);
      if (stopping.signal.aborted) return;

      const wasSteady = trouble === undefined && performance.now() - began > LONGEST_WAIT_MS;
      wait = wasSteady ? FIRST_WAIT_MS : Math.min(wait, LONGEST_WAIT_MS);
      noteFailure(error);
      await sleep(wait, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  // A turn later, so that every driver has said what it listens for.
  const running = Promise.resolve().then(run);

  return {
    tried,
    trouble: () => trouble,
    stop() {
      stopping.abort();
      session.abort(new Error("the adapter is stopping"));
      return running;
    },
  };
}
