import type { ToolOutcome } from "../../../core/audit/events.ts";
import { HOUR } from "../../../core/base/time.ts";
import type { OpenCall } from "../../../core/ports/store.ts";
import type { Parsed } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";

type About = Pick<OpenCall, "host" | "session" | "call_id" | "tool">;

const keyOf = ({ host, session, call_id, tool }: About) => JSON.stringify([host, session, call_id, tool]);

/** Holds what hosts say has run against what was allowed to. */
export function createResults({ store, journal, clock }: GatewayContext, alerts: Alerts) {
  function record({ host, session, call_id, tool }: About, outcome: ToolOutcome): void {
    journal.record({ kind: "tool_result", actor: host, session, call_id, tool, outcome });
  }

  /** It is kept a while longer, since a sub-agent's call may end after its parent's turn has. */
  function giveUpOn(call: OpenCall): void {
    record(call, "never_ran");
    store.openCalls.put(keyOf(call), { ...call, state: "given_up" });
  }

  return {
    /** Part of the review's transaction. */
    open: (about: About, state: "allowed" | "denied") =>
      store.openCalls.put(keyOf(about), { ...about, state, at: clock.now() }),

    close(host: string, { failed, ...named }: Parsed<"review.result">): void {
      const about = { host, ...named };
      const state = store.openCalls.get(keyOf(about))?.state;
      journal.write("lazy", () => {
        store.openCalls.delete(keyOf(about));
        const flag = state === undefined ? "no_verdict" : state === "denied" ? "ran_though_denied" : undefined;
        record(about, flag ?? (failed ? "failed" : "ran"));
        const reason = `${host} ran a tool call that ${state ? "was denied" : "was never reviewed"}`;
        if (flag) alerts.raise({ cause: "unreviewed_call", subject: host, reason }, host);
      });
    },

    endTurn(host: string, session: string): void {
      const left = [...store.openCalls.all().values()].filter(
        (call) => call.host === host && call.session === session && call.state === "allowed",
      );
      if (left.length > 0) journal.write("lazy", () => left.forEach(giveUpOn));
    },

    /** For hosts that died, or never say that a turn is over. */
    forgetOld(): void {
      for (const [key, call] of store.openCalls.all()) {
        if (clock.now() - call.at < 6 * HOUR) continue;
        if (call.state === "allowed") record(call, "never_ran");
        store.openCalls.delete(key);
      }
    },
  };
}
