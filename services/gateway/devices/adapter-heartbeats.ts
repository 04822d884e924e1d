import type { Seconds } from "../../../core/base/time.ts";
import { digestOfWiring } from "../../../core/config/resolve.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SafetyTimers } from "./safety-timers.ts";

/** What the gateway learns from an adapter's heartbeat: that it has restarted, runs twice, or has another config. */
export function adapterHandlers(
  { clock, config }: GatewayContext,
  alerts: Alerts,
  safety: SafetyTimers,
): Handlers<"adapter.heartbeat"> {
  /** By adapter. `startedAt` is on the monotonic clock. */
  const newest = new Map<string, { instance: string; startedAt: Seconds; complainedOf?: string }>();

  return {
    "adapter.heartbeat"({ instance, uptime_sec, digest }, { id }) {
      const section = config().adapters.get(id);
      const startedAt = clock.monotonic() - uptime_sec;
      const known = newest.get(id);
      if (known && known.instance !== instance && known.startedAt > startedAt) return { superseded: true };

      const run = known?.instance === instance ? known : { instance, startedAt };
      newest.set(id, run);
      if (run !== known) for (const device of section?.devices.keys() ?? []) safety.onAdapterStart(device, uptime_sec);

      const ours = section && digestOfWiring(section);
      if (digest !== ours && run.complainedOf !== ours) {
        const reason = `the adapter ${id} runs on a copy of its section that differs from the gateway's, and obeys that copy`;
        alerts.raise({ cause: "config_differs", subject: id, reason });
        run.complainedOf = ours;
      }
      const safety_moves = safety
        .waiting()
        .filter(({ worker }) => section?.devices.has(worker))
        .map((task) => ({ device: task.worker, requester_id: task.requester, task_id: task.id }));
      return { superseded: false, safety_moves };
    },
  };
}
