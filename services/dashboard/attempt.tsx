import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../core/base/errors.ts";
import type { Failure } from "../../core/tasks/task.ts";
import { Failures } from "./components.tsx";
import { announce } from "./notice.tsx";
import { withdrawQuestion } from "./question.tsx";

/** After this long with no answer, the page says that it is still waiting. */
const SLOW_MS = 2000;

/** Resolves to an answer, which has `failed` if something stood in the way. */
type Work = () => Promise<object>;

async function failuresOf(name: string, work: Work): Promise<Failure[]> {
  const answer = await work().catch((error) => ({ failed: [{ id: name, reason: messageOf(error) }] }));
  return "failed" in answer ? (answer.failed as Failure[]) : [];
}

export interface Attempts {
  isUnderWay(name: string): boolean;
  /** Runs `work`, unless it repeats the latest attempt and that attempt has not ended. */
  attempt(name: string, work: Work): void;
  /** Runs `work` even if it is a repeat. This is for what makes the home safer, where the first request may have been lost. */
  attemptAlways(name: string, work: Work): void;
  /** Shows what stood in the way of the attempts. */
  failureList: VNode;
}

/**
 * Runs what a panel's buttons ask for, and keeps the failures to show. One attempt never waits for another. Each
 * attempt has a name, such as "Lock front door", for the messages about it.
 */
export function useAttempt(onFinished: () => void): Attempts {
  const [failed, setFailed] = useState<Failure[]>([]);
  const [underWay, setUnderWay] = useState<{ name: string }[]>([]);
  const latest = useRef<{ name: string } | undefined>(undefined);
  const isMounted = useRef(true);
  useEffect(
    () => () => {
      isMounted.current = false;
    },
    [],
  );

  async function run(name: string, work: Work): Promise<void> {
    const mine = { name };
    latest.current = mine;
    withdrawQuestion();
    setFailed([]);
    setUnderWay((others) => [...others, mine]);
    const slow = setTimeout(announce, SLOW_MS, `${name} is under way, with no answer yet.`);
    const failures = await failuresOf(name, work);
    clearTimeout(slow);
    if (latest.current === mine) latest.current = undefined;
    setUnderWay((all) => all.filter((other) => other !== mine));
    setFailed((earlier) => [...earlier, ...failures]);
    // The panel may be gone, or off the screen.
    if (failures.length > 0)
      announce(
        isMounted.current ? `${name} did not succeed.` : `${name}: ${failures.map(({ reason }) => reason).join("; ")}`,
      );
    onFinished();
  }

  return {
    isUnderWay: (name) => underWay.some((attempt) => attempt.name === name),

    attempt(name, work) {
      if (latest.current?.name === name) announce(`${name} is already under way.`);
      else void run(name, work);
    },

    attemptAlways: (name, work) => void run(name, work),

    failureList: (
      <div role="alert">
        <Failures failed={failed} />
      </div>
    ),
  };
}
