// What follows a verdict: a shell call enters its sandbox, the sandbox stops something, and the call ends.
import { printable } from "../../../core/base/text.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Conversations } from "./conversations.ts";
import type { Results } from "./results.ts";
import type { Tickets } from "./tickets.ts";

interface Deps {
  tickets: Pick<Tickets, "redeem" | "close" | "hurry">;
  results: Pick<Results, "close" | "flagUnconfined">;
  conversations: Pick<Conversations, "addSubagent">;
  alerts: Pick<Alerts, "raise">;
}

export function createRuns(
  { journal }: Pick<GatewayContext, "journal">,
  { tickets, results, conversations, alerts }: Deps,
): Handlers<"review.run" | "review.report" | "review.result"> {
  return {
    "review.run"({ ticket, command }, caller) {
      const { call, confinement, widened } = tickets.redeem(caller.id, ticket, command);
      const { host, ...named } = call;
      const beyondUsual = confinement.widened && { widened, unconfined: confinement.widened.unconfined };
      // The user's yes is known only from this row, so a widened call waits until it is on disk.
      journal.write(beyondUsual ? "synced" : "lazy", () =>
        journal.record({ kind: "confined", actor: host, ...named, ...beyondUsual }),
      );
      return { ...named, confinement };
    },

    "review.report"(report, { id: host }) {
      journal.write("lazy", () => {
        if ("stopped" in report) return void journal.record({ kind: "sandbox_stop", actor: host, ...report });
        const reason = `${host} could not save its workspace, so this turn cannot be undone: ${printable(report.snapshot_failure)}`;
        alerts.raise({ cause: "snapshot_failed", subject: host, reason }, host);
      });
      return {};
    },

    "review.result"({ subagent, failed, background, ...named }, { id: host }) {
      const call = { host, ...named };
      if (background) tickets.hurry(call);
      if (!background && tickets.close(call)) results.flagUnconfined(call);
      else results.close(call, failed);
      if (subagent) conversations.addSubagent(host, call.session, subagent);
      return {};
    },
  };
}
