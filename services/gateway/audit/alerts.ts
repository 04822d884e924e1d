import { priorityOf } from "../../../core/alerts/priority.ts";
import type { Alert } from "../../../core/audit/alert.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { formatDuration, MINUTE, type Seconds } from "../../../core/base/time.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Outcome } from "../../../core/tasks/task.ts";
import type { Roster } from "../principals/roster.ts";
import type { GatewayContext } from "../runtime/context.ts";

const ADAPTER_SILENCE: Seconds = MINUTE;

export interface Alerts {
  handlers: Handlers<"adapter.alert">;
  /** Records an alert, even if the disk refuses writes. The actor is the gateway unless another is given. */
  raise(alert: Alert, actor?: string): void;
  /** Raises an alert if a command failed, or if its outcome is unknown. */
  raiseIfFaulty(action: string, result: { outcome: Outcome; reason?: string }, actor: string): void;
  /** Raises an alert for each adapter that has gone silent. A dead adapter cannot report that its own sensors are silent. */
  checkAdapters(): void;
}

/** Creates the alerts. Each alert is an audit row, which the log, the metrics and the notifications then pick up. */
export function createAlerts(
  { journal, clock, config }: Pick<GatewayContext, "journal" | "clock" | "config">,
  roster: Pick<Roster, "silenceOf">,
): Alerts {
  /** When the gateway began to expect each adapter's heartbeats, on the monotonic clock. */
  const expectedSince = new Map<string, Seconds>();
  const silent = new Set<string>();

  function raise(alert: Alert, actor = GATEWAY): void {
    const priority = priorityOf(alert, config());
    journal.writeUrgently("lazy", () => journal.record({ kind: "alert", actor, ...alert, priority }));
  }

  const handlers: Handlers<"adapter.alert"> = {
    "adapter.alert"({ cause, subject, reason }, caller) {
      const { devices, sensors } = config();
      if (subject !== undefined && (devices.get(subject) ?? sensors.get(subject))?.adapter !== caller.id) {
        throw new SkillguardError("forbidden", `${subject} does not belong to ${caller.id}`);
      }
      // This is an ordinary write, which a failing disk may refuse: the adapter keeps a refused alert, and sends it
      // again.
      journal.write("lazy", () => raise({ cause, subject: subject ?? caller.id, reason }, caller.id));
      return {};
    },
  };

  return {
    handlers,
    raise,

    raiseIfFaulty(action, { outcome, reason }, actor) {
      if (outcome !== "failed" && outcome !== "unknown") return;
      const summary = `${action} ${outcome === "failed" ? "failed" : "may or may not have happened"}`;
      raise(
        { cause: outcome, subject: splitAction(action).device, reason: reason ? `${summary}: ${reason}` : summary },
        actor,
      );
    },

    checkAdapters() {
      for (const id of config().adapters.keys()) {
        const since = expectedSince.get(id) ?? clock.monotonic();
        expectedSince.set(id, since);
        if (Math.min(roster.silenceOf(id), clock.monotonic() - since) < ADAPTER_SILENCE) silent.delete(id);
        else if (!silent.has(id)) {
          const reason = `the adapter ${id} has not been heard for ${formatDuration(ADAPTER_SILENCE)}`;
          raise({ cause: "adapter_silent", subject: id, reason });
          silent.add(id);
        }
      }
    },
  };
}
