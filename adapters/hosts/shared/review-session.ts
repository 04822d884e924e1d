// Everything that a host tells the gateway, or asks it, about one conversation.
import type { Input, Output } from "../../../client/index.ts";
import { gatewayAt } from "./gateway.ts";
import { type HostSettings, type Proposal, reviewToolCall } from "./review-call.ts";

/** How long to wait for a request that only records something, and so never waits for a model. */
export const RECORD_TIMEOUT_MS = 10_000;

/** What began a turn. Only the text of a `user` turn gives the agent authority. */
export type Turn = { origin: "user"; text: string } | { origin: "schedule" } | { origin: "subagent"; parent: string };

export type ToolCall = Omit<Proposal, "session">;

/** `reviewCall` never rejects. The other methods reject if the gateway fails, and the host decides what that blocks. */
export interface ReviewSession {
  recordTurn(turn: Turn): Promise<Output<"review.turn">>;
  /** Records that the conversation has loaded the Skill in this folder, which must be a real path. */
  recordSkill(folder: string): Promise<unknown>;
  /** Resolves to the denial to show the agent, or to undefined if the call may run. */
  reviewCall(call: ToolCall): Promise<string | undefined>;
  /** Records that an allowed call has ended. Its output is never sent. */
  recordResult(result: Omit<Input<"review.result">, "session">): Promise<unknown>;
  /** Records that the turn is over, so that any allowed call without a result counts as never run. */
  endTurn(): Promise<unknown>;
}

/** Returns the handle for the conversation that the gateway knows as `session`. It holds no state and no connection. */
export function reviewSession(
  session: string,
  settings: HostSettings,
  recordTimeoutMs = RECORD_TIMEOUT_MS,
): ReviewSession {
  const call = gatewayAt(settings.credential);
  const timeout = () => AbortSignal.timeout(recordTimeoutMs);
  return {
    recordTurn: (turn) => call("review.turn", { session, ...turn }, timeout()),
    recordSkill: (folder) => call("review.skill", { session, folder }, timeout()),
    reviewCall: (toolCall) => reviewToolCall({ session, ...toolCall }, settings),
    recordResult: (result) => call("review.result", { session, ...result }, timeout()),
    endTurn: () => call("review.end", { session }, timeout()),
  };
}
