import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { AdapterRuns } from "./adapter-runs.ts";
import type { DeviceStates } from "./device-state.ts";
import type { Safety } from "./safety.ts";

interface Deps {
  runs: Pick<AdapterRuns, "note">;
  states: Pick<DeviceStates, "waitingToInterrupt">;
  safety: Pick<Safety, "onAdapterStart" | "waiting" | "briefingOn">;
}

/**
 * Handles an adapter's heartbeat, which shows whether the adapter has restarted, is running twice, or has another
 * config. The answer lists the commands that must not wait in an inbox, and what the adapter needs to know in order to
 * keep its devices safe without the gateway.
 */
export function adapterHandlers(
  { config }: Pick<GatewayContext, "config">,
  { runs, states, safety }: Deps,
): Handlers<"adapter.heartbeat"> {
  return {
    "adapter.heartbeat"(heartbeat, { id }) {
      const run = runs.note(id, heartbeat);
      if (run === "superseded") return { superseded: true };
      if (run === "new") safety.onAdapterStart(id, heartbeat.uptime_sec);

      const devices = [...(config().adapters.get(id)?.devices.keys() ?? [])];
      const safety_moves = [...safety.waiting(), ...states.waitingToInterrupt()]
        .filter(({ worker }) => devices.includes(worker))
        .map((task) => ({ device: task.worker, requester_id: task.requester, task_id: task.id }));
      return {
        superseded: false,
        safety_moves,
        briefings: devices.flatMap((device) => safety.briefingOn(device) ?? []),
      };
    },
  };
}
