// Shows the next steps for a block. Each button permits more, so each asks first and carries a deadline.
import { useRef } from "preact/hooks";
import { formatExactDuration, MINUTE } from "../../../core/base/time.ts";
import { call, callWithDeadline } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { ReadError } from "../components.tsx";
import { escapeText, formatTime } from "../format.ts";
import type { Home } from "../live.ts";
import { actionName, factName } from "../names.ts";
import { announce } from "../notice.tsx";
import { ask } from "../question.tsx";
import { useRead } from "../read.ts";
import { linkTo } from "../route.ts";
import { type Block, needsLeases, nextStepsFor, type Remedy } from "./next-step.ts";
import { factValue, quotedFact } from "./words.ts";

/** A lease from a block is for the one command that was blocked. */
const MODEST_LEASE = { uses: 1, duration_sec: 15 * MINUTE };

interface Offer {
  button: string;
  question: string;
  consequence: string;
  yes: string;
  done: string;
  run(): Promise<object>;
}

function offerOf(remedy: Remedy, home: Home): Offer {
  switch (remedy.kind) {
    case "grant": {
      const { agent, action } = remedy;
      return {
        button: `Grant ${agent} a lease`,
        question: `Grant ${agent} a lease for “${actionName(home, action)}”`,
        consequence: `It is for one use in the next ${formatExactDuration(MODEST_LEASE.duration_sec)}. Nothing moves until ${agent} sends the command again.`,
        yes: "grant",
        done: `Granted ${agent} a lease.`,
        run: () => callWithDeadline("lease.grant", { grantee: agent, scope: [action], ...MODEST_LEASE }),
      };
    }
    case "resume":
      return {
        button: `Resume ${remedy.agent}`,
        question: `Resume ${remedy.agent}`,
        consequence: "It will be able to send commands again, with the leases that it holds.",
        yes: "resume",
        done: `Resumed ${remedy.agent}.`,
        run: () => callWithDeadline("resume", { id: remedy.agent }),
      };
    case "thaw":
      return {
        button: "Thaw the home",
        question: "Thaw the home",
        consequence: "Agents will be able to send commands again.",
        yes: "thaw",
        done: "Thawed the home.",
        run: () => callWithDeadline("thaw", {}),
      };
    case "lift": {
      const { fact, from, to } = remedy;
      const change = `${quotedFact(home, fact)} to ${factValue(home, fact, to)}`;
      return {
        button: `Lift ${typeof from === "string" ? from : factName(home, fact)}`,
        question: `Set ${change}`,
        consequence: "This lifts it for every agent and every action, and not only for this command.",
        yes: "lift",
        done: `Set ${change}.`,
        run: () => callWithDeadline("observe", { fact, value: to }),
      };
    }
  }
}

/** Times are shown to the minute, so the end of a wait is rounded up. */
const waitInWords = (until: number) => `It can be tried again from ${formatTime(Math.ceil(until / MINUTE) * MINUTE)}.`;

export function NextSteps({ block, home, refresh }: { block: Block; home: Home; refresh(): void }) {
  const area = useRef<HTMLDivElement>(null);
  const leases = useRead(
    async (signal) => (needsLeases(block) ? call("lease.list", {}, signal) : []),
    [block.sender, block.action],
    home,
  );
  const { attempt, isUnderWay, failureList } = useAttempt(() => {
    leases.again();
    refresh();
  });

  const steps = nextStepsFor(block, { ...home, leases: leases.value });
  /** A question stays open while the home changes. Its yes must not lift a stricter mode that has been set meanwhile. */
  const offered = useRef<string[]>([]);
  offered.current = steps.map((step) => JSON.stringify(step));

  function controlsFor(remedy: Remedy) {
    const { button, question, consequence, yes, done, run } = offerOf(remedy, home);
    function onYes(): void {
      // The button goes once its step has been taken, and would take the focus with it.
      area.current?.focus({ preventScroll: true });
      if (!offered.current.includes(JSON.stringify(remedy))) {
        announce("Nothing was done: the home has changed since you were asked.");
        return;
      }
      attempt(button, async () => {
        const answer = await run();
        announce(done);
        return answer;
      });
    }
    return (
      <div key={button} class="controls">
        <button
          type="button"
          class="primary"
          aria-busy={isUnderWay(button)}
          onClick={({ currentTarget: opener }) => ask({ opener, label: escapeText(question), consequence, yes, onYes })}
        >
          {escapeText(button)}
        </button>
        {remedy.kind === "grant" && (
          <a class="button" href={linkTo("access", { grant: remedy.agent, action: remedy.action })}>
            Other terms
          </a>
        )}
      </div>
    );
  }

  return (
    <div class="next-steps" ref={area} tabIndex={-1}>
      {steps.map((step) => {
        if (step.kind === "wait") return <p key={step.until}>{waitInWords(step.until)}</p>;
        if (!("text" in step)) return controlsFor(step);
        return (
          <p key={step.text} class={step.kind}>
            {escapeText(step.text)}
          </p>
        );
      })}
      <ReadError what="the leases" reading={leases} />
      {failureList}
    </div>
  );
}
