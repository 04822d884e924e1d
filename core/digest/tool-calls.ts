// What the digest says of tool calls. A tool's name and parameters are the agent's own words, so it gives neither.
import type { Timeline } from "../audit/timeline.ts";
import type { Instant } from "../base/time.ts";
import type { Row } from "./commands.ts";
import type { Note } from "./notes.ts";
import { whyDenied } from "./reasons.ts";

/** Each way in which a tool call can end, with its words. */
export const CALL_ENDS = {
  allowed: "allowed",
  asked: "put to the user",
  observed: "let through in observe mode",
  sandbox_stop: "stopped by the sandbox",
  denied: "denied",
};

export function endOfCall(review: Row<"review">, timeline: Timeline): keyof typeof CALL_ENDS {
  if (timeline.some(({ kind }) => kind === "sandbox_stop")) return "sandbox_stop";
  if (review.decision === "allow") return "allowed";
  return review.observed ? "observed" : review.decision === "ask" ? "asked" : "denied";
}

/** Makes the note for a tool call, if the call is worth more than being counted. */
export function noteOnCall(review: Row<"review">, timeline: Timeline): Note | undefined {
  const { actor: agent, at, reason_code: code } = review;
  const kind = endOfCall(review, timeline);
  const note = (section: Note["section"], text: string, variant?: string): Note => {
    return { section, kind, agent, at, variant, words: () => text };
  };

  if (kind === "denied") return note("stopped", `${agent} made a tool call that was denied. ${whyDenied(code)}`, code);
  if (kind === "sandbox_stop") return note("stopped", `${agent} made a tool call that the sandbox stopped.`);
  if (kind === "observed")
    return note("attention", `Observe mode let through a tool call from ${agent} that would have been stopped.`);
  const isUnconfined = timeline.some((row) => row.kind === "confined" && row.unconfined);
  return isUnconfined ? note("did", "Ran a command outside the sandbox, with approval.") : undefined;
}

/** Finds the held tool calls that nobody answered. Such a hold and its answer are rows that stand alone. */
export function watchHeldCalls(onUnanswered: (note: Note) => void) {
  const waiting = new Map<string, Row<"held">>();

  function closeUpTo(time: Instant): void {
    for (const [id, { actor: agent, at, expires_at }] of waiting) {
      if (expires_at > time) continue;
      waiting.delete(id);
      const words = () => `${agent} asked to make a tool call, and was not approved in time.`;
      onUnanswered({ section: "attention", kind: "unanswered", agent, at, words });
    }
  }

  return {
    closeUpTo,
    onHeld(hold: Row<"held">): void {
      closeUpTo(hold.at);
      waiting.set(hold.approval_id, hold);
    },
    onAnswer: ({ approval_id }: Row<"approval">) => void waiting.delete(approval_id),
  };
}
