// Shows the next steps for a block. Each button permits more, so each asks first and carries a deadline.
import { useRef } from "preact/hooks";
import { formatExactDuration, MINUTE } from "../../../core/base/time.ts";
import { call, callWithDeadline } from "../api.ts";
import { useAttempt } from "../attempt.tsx";
import { reportFact } from "../commands.ts";
import { ReadError } from "../components.tsx";
import { escapeText, formatTime } from "../format.ts";
import type { Home } from "../live.ts";
import { actionName, factName } from "../names.ts";
import { announce } from "../notice.tsx";
import { type ConfirmedStep, resuming, THAW } from "../permitting.ts";
import { ask } from "../question.tsx";
import { useRead } from "../read.ts";
import { linkTo } from "../route.ts";
import { type Block, needsLeases, nextStepsFor, type Remedy } from "./next-step.ts";
import { factValue, quotedFact } from "./words.ts";

/** A lease from a block is for the one command that was blocked. */
const MODEST_LEASE = { uses: 1, duration_sec: 15 * MINUTE };

interface Offer extends ConfirmedStep {
  button: string;
  /** What to announce afterwards, unless the step does that itself. */
  done?: string;
}

function offerOf(remedy: Remedy, home: Home): Offer {
  switch (remedy.kind) {
    case "grant": {
      const { agent, action } = remedy;
      return {
        button: `Grant ${agent} a lease`,
        label: `Grant ${agent} a lease for “${actionName(home, action)}”`,
        consequence: `It is for one use in the next ${formatExactDuration(MODEST_LEASE.duration_sec)}. Nothing moves until ${agent} sends the command again.`,
        yes: "grant",
        done: `Granted ${agent} a lease.`,
        run: () => callWithDeadline("lease.grant", { grantee: agent, scope: [action], ...MODEST_LEASE }),
      };
    }
    case "resume":
      return { ...resuming(remedy.agent), button: `Resume ${remedy.agent}` };
    case "thaw":
      return { ...THAW, button: THAW.label, done: "Thawed the home." };
    case "lift": {
      const { fact, from, to } = remedy;
      const change = `${quotedFact(home, fact)} to ${factValue(home, fact, to)}`;
      return {
        button: `Lift ${typeof from === "string" ? from : factName(home, fact)}`,
        label: `Set ${change}`,
        consequence: "This lifts it for every agent and every action, and not only for this command.",
        yes: "lift",
        done: `Set ${change}.`,
        run: () => reportFact(fact, to),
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
    const { button, label, consequence, yes, done, run } = offerOf(remedy, home);
    const isStillValid = () => offered.current.includes(JSON.stringify(remedy));
    function onYes(): void {
      // The button goes once its step has been taken, and would take the focus with it.
      area.current?.focus({ preventScroll: true });
      attempt(button, async () => {
        const answer = await run();
        if (done) announce(done);
        return answer;
      });
    }
    return (
      <div key={button} class="controls">
        <button
          type="button"
          class="primary"
          aria-busy={isUnderWay(button)}
          onClick={({ currentTarget: opener }) =>
            ask({ opener, label: escapeText(label), consequence, yes, isStillValid, onYes })
          }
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
