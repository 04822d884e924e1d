// Goes on undoing protected writes for as long as a background job lives. A job keeps the mounts of the call that started
// it, so it can make a protected file after that call was checked. The next call would take the file for the user's.
import { setTimeout } from "node:timers/promises";
import type { Undone } from "../files/index.ts";
import type { Enclosure } from "../platform.ts";
import type { Stop } from "./protocol.ts";
import { stopFor } from "./stops.ts";

/** The pause between looks is at least this long, and longer where a look is slow, so that the keeper is mostly idle. */
const PAUSE = { minMs: 500, timesLook: 20 };

/** Undoes the protected writes that a finished call's processes could have made, and returns them. */
type Recheck = () => Undone[];

export interface JobWatch {
  /** Prepares a call, after a look at what the jobs have done. Looks then pause until `endCall`. */
  beginCall<T>(prepare: () => T): Promise<T>;
  /**
   * Runs a call's own last check, and watches for its jobs if it has left any. Calls with the same `access` can write
   * the same places. It returns the call's stops, and those of the jobs since the last call.
   */
  endCall(access: string, finish: () => Stop[], recheck: Recheck): Promise<Stop[]>;
  /** Takes a last look. The jobs must have ended. */
  close(): Promise<void>;
}

const WHEN = "while background jobs ran, so the jobs were ended";

/** `hasWidenedCall` says whether the conversation has a call running under another keeper. */
export function watchJobs(enclosure: Pick<Enclosure, "hasJobs" | "killJobs">, hasWidenedCall: () => boolean): JobWatch {
  /** By access, the check of the earliest call. It has the fewest mounts, and so covers the later calls' jobs too. */
  const rechecks = new Map<string, Recheck>();
  const untold: Stop[] = [];
  let calls = 0;
  let isWatching = false;
  let turn: Promise<unknown> = Promise.resolve();

  /** Returns whether it undid anything, or failed to. */
  function undo(): boolean {
    const results = [...rechecks.values()].map((recheck) => {
      try {
        const undone = recheck();
        untold.push(...undone.map((write) => stopFor(write, WHEN)));
        return undone.length > 0;
      } catch (error) {
        console.error(error);
        return true;
      }
    });
    return results.includes(true);
  }

  async function lookNow(): Promise<void> {
    // A running call may be halfway through a clone. It is checked when it ends.
    if (rechecks.size === 0 || calls > 0 || hasWidenedCall()) return;
    // This is asked first, because a job could otherwise write and end between the search and the question.
    let hadJobs = enclosure.hasJobs();
    if (undo() && hadJobs) {
      // A job that lived on could put the file straight back.
      await enclosure.killJobs();
      hadJobs = enclosure.hasJobs();
      undo();
    }
    if (!hadJobs) rechecks.clear();
  }

  /** Runs one step after another, so that no call starts while the jobs are being ended. */
  function inTurn<T>(step: () => T | Promise<T>): Promise<T> {
    const result = turn.then(step);
    turn = result.catch(() => {});
    return result;
  }

  async function keepLooking(): Promise<void> {
    isWatching = true;
    for (let tookMs = 0; rechecks.size > 0; ) {
      await setTimeout(Math.max(PAUSE.minMs, tookMs * PAUSE.timesLook), undefined, { ref: false });
      const start = performance.now();
      await inTurn(lookNow);
      tookMs = performance.now() - start;
    }
    isWatching = false;
  }

  return {
    beginCall: (prepare) =>
      inTurn(async () => {
        await lookNow();
        const prepared = prepare();
        calls++;
        return prepared;
      }),

    endCall: (access, finish, recheck) =>
      inTurn(async () => {
        calls--;
        const hasJobs = enclosure.hasJobs();
        if (hasJobs && !rechecks.has(access)) rechecks.set(access, recheck);
        if (hasJobs && !isWatching) void keepLooking();
        const stops = finish();
        if (!hasJobs) await lookNow();
        return [...stops, ...untold.splice(0)];
      }),

    close: () => inTurn(() => void undo()),
  };
}
