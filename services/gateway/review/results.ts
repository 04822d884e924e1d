// Compares the tool calls that hosts say have run with the calls that were allowed, and records each outcome.
import type { ToolOutcome } from "../../../core/audit/events.ts";
import { HOUR } from "../../../core/base/time.ts";
import type { OpenCall } from "../../../core/ports/store.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";

export type CallId = Pick<OpenCall, "host" | "session" | "call_id" | "tool">;

export const keyOf = ({ host, session, call_id, tool }: CallId) => JSON.stringify([host, session, call_id, tool]);

export interface Results {
  /** Notes a verdict, to be matched with the call's result. Call this inside the review's transaction. */
  open(call: CallId, state: "allowed" | "denied"): void;
  /** Records a call's result. It raises an alert if the call was denied, or was never reviewed. */
  close(call: CallId, failed: boolean): void;
  /** Records that a call which had to be confined ran without its ticket, and raises an alert. */
  flagUnconfined(call: CallId): void;
  /** Records the allowed calls that still have no result as `never_ran`. */
  endTurn(host: string, session: string): void;
  /** Drops the calls of hosts that died, or that never say when a turn is over. */
  forgetOld(): void;
}

export function createResults(
  { store, journal, clock }: Pick<GatewayContext, "store" | "journal" | "clock">,
  alerts: Pick<Alerts, "raise">,
): Results {
  function record({ host, session, call_id, tool }: CallId, outcome: ToolOutcome): void {
    journal.record({ kind: "tool_result", actor: host, session, call_id, tool, outcome });
  }

  /**
   * Records that a call never ran. Its row is kept a while longer, since a sub-agent's call may end after its parent's
   * turn.
   */
  function giveUpOn(call: OpenCall): void {
    record(call, "never_ran");
    store.openCalls.put(keyOf(call), { ...call, state: "given_up" });
  }

  return {
    open: (call, state) => store.openCalls.put(keyOf(call), { ...call, state, at: clock.now() }),

    close(call, failed) {
      const { host } = call;
      const state = store.openCalls.get(keyOf(call))?.state;
      journal.write("lazy", () => {
        store.openCalls.delete(keyOf(call));
        const violation = state === undefined ? "no_verdict" : state === "denied" ? "ran_though_denied" : undefined;
        record(call, violation ?? (failed ? "failed" : "ran"));
        const reason = `${host} ran a tool call that ${state ? "was denied" : "was never reviewed"}`;
        if (violation) alerts.raise({ cause: "unreviewed_call", subject: host, reason }, host);
      });
    },

    flagUnconfined(call) {
      const { host } = call;
      const reason = `${host} ran a shell call without its sandbox. Another hook or plugin may have replaced the command`;
      journal.write("lazy", () => {
        store.openCalls.delete(keyOf(call));
        record(call, "ran_unconfined");
        alerts.raise({ cause: "unreviewed_call", subject: host, reason }, host);
      });
    },

    endTurn(host, session) {
      const left = [...store.openCalls.all().values()].filter(
        (call) => call.host === host && call.session === session && call.state === "allowed",
      );
      if (left.length > 0) journal.write("lazy", () => left.forEach(giveUpOn));
    },

    forgetOld() {
      for (const [key, call] of store.openCalls.all()) {
        if (clock.now() - call.at < 6 * HOUR) continue;
        if (call.state === "allowed") record(call, "never_ran");
        store.openCalls.delete(key);
      }
    },
  };
}
