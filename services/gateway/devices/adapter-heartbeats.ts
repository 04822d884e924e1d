import type { Seconds } from "../../../core/base/time.ts";
import { digestOfWiring } from "../../../core/config/resolve.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SafetyTimers } from "./safety-timers.ts";

/**
 * Handles an adapter's heartbeat, which shows whether the adapter has restarted, is running twice, or has another
 * config. The answer lists the safety moves that wait for the adapter.
 */
export function adapterHandlers(
  { clock, config }: Pick<GatewayContext, "clock" | "config">,
  alerts: Pick<Alerts, "raise">,
  safety: Pick<SafetyTimers, "onAdapterStart" | "waiting">,
): Handlers<"adapter.heartbeat"> {
  /**
   * By adapter: its newest run. `startedAt` is on the monotonic clock. `alertedFor` is our digest when we last alerted
   * that its config differs.
   */
  const newestRuns = new Map<string, { instance: string; startedAt: Seconds; alertedFor?: string }>();

  return {
    "adapter.heartbeat"({ instance, uptime_sec, digest }, { id }) {
      const section = config().adapters.get(id);
      const startedAt = clock.monotonic() - uptime_sec;
      const known = newestRuns.get(id);
      if (known && known.instance !== instance && known.startedAt > startedAt) return { superseded: true };

      const run = known?.instance === instance ? known : { instance, startedAt };
      newestRuns.set(id, run);
      if (run !== known) for (const device of section?.devices.keys() ?? []) safety.onAdapterStart(device, uptime_sec);

      const ourDigest = section && digestOfWiring(section);
      if (digest !== ourDigest && run.alertedFor !== ourDigest) {
        const reason = `the adapter ${id} runs on a copy of its section that differs from the gateway's, and obeys that copy`;
        alerts.raise({ cause: "config_differs", subject: id, reason });
        run.alertedFor = ourDigest;
      }
      const safety_moves = safety
        .waiting()
        .filter(({ worker }) => section?.devices.has(worker))
        .map((task) => ({ device: task.worker, requester_id: task.requester, task_id: task.id }));
      return { superseded: false, safety_moves };
    },
  };
}
