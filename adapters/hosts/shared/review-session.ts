// Everything that a host tells the gateway, or asks it, about one conversation.
import type { Input, Output } from "../../../client/index.ts";
import { messageOf } from "../../../core/base/errors.ts";
import { gatewayAt } from "./gateway.ts";
import { type HostSettings, type Proposal, reviewToolCall } from "./review-call.ts";
import { type Abilities, type Ruling, ruleOn } from "./ruling.ts";

/** How long to wait for a request that only records something, and so never waits for a model. */
export const RECORD_TIMEOUT_MS = 10_000;

/** What began a turn. Only the text of a `user` turn gives the agent authority. */
export type Turn = { origin: "user"; text: string } | { origin: "schedule" } | { origin: "subagent"; parent: string };

export type ToolCall = Omit<Proposal, "session" | "can">;

/** The methods that only record reject if the gateway fails, and the host decides what that blocks. No other rejects. */
export interface ReviewSession {
  recordTurn(turn: Turn): Promise<Output<"review.turn">>;
  /** Records that the conversation has loaded the Skill in this folder, which must be a real path. */
  recordSkill(folder: string): Promise<Output<"review.skill">>;
  /**
   * Saves the workspace for undo, at the start of a user's or a scheduled turn. If that fails or takes too long, it
   * tells the gateway and resolves to a warning for the user, and the turn goes ahead.
   */
  saveWorkspace(workspace: string): Promise<string | undefined>;
  /** Resolves to what the host must do with a call, given what it is able to do. */
  ruleOn(call: ToolCall, abilities: Abilities): Promise<Ruling>;
  /** For a call that can only be allowed or denied: resolves to the denial, or to undefined if the call may run. */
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
    async saveWorkspace(workspace) {
      const { snapshotTurn } = await import("../../undo/index.ts");
      const failure = await snapshotTurn({ credential: settings.credential, workspace }).then(
        () => undefined,
        messageOf,
      );
      if (failure === undefined) return undefined;
      // The user is warned even if the gateway is too old to take the report.
      await call("review.report", { session, snapshot_failure: failure.slice(0, 1000) }, timeout()).catch(() => {});
      return failure;
    },
    ruleOn: (toolCall, abilities) => ruleOn({ session, ...toolCall }, abilities, settings),
    reviewCall: (toolCall) => reviewToolCall({ session, ...toolCall }, settings),
    recordResult: (result) => call("review.result", { session, ...result }, timeout()),
    endTurn: () => call("review.end", { session }, timeout()),
  };
}
