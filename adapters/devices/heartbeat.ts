import { randomUUID } from "node:crypto";
import type { Client } from "../../client/index.ts";
import { digestOfWiring } from "../../core/config/resolve.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";

interface AdapterHeartbeat {
  /** Resolves when the gateway answers that a newer run of this adapter has started. */
  superseded: Promise<void>;
  /** Sends one heartbeat, and resolves to the safety moves that wait for this adapter. */
  beat(client: Client): Promise<{ device: string; requester_id: string; task_id: string }[]>;
}

/** Tells the gateway that this run of the adapter is alive, how old it is, and which config it has. */
export function createHeartbeat(config: AdapterConfig): AdapterHeartbeat {
  const run = { instance: randomUUID(), digest: digestOfWiring(config) };
  const startedAt = performance.now();
  let markSuperseded = () => {};

  return {
    superseded: new Promise<void>((resolve) => {
      markSuperseded = resolve;
    }),
    async beat(client) {
      const uptime_sec = (performance.now() - startedAt) / 1000;
      const { superseded, safety_moves = [] } = await client.call("adapter.heartbeat", { ...run, uptime_sec });
      if (superseded) markSuperseded();
      return safety_moves;
    },
  };
}
