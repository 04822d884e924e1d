import { randomUUID } from "node:crypto";
import type { Client } from "../../client/index.ts";
import { digestOfWiring } from "../../core/config/resolve.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";

/** Tells the gateway that this run of the adapter is alive, how old it is, and which config it has. */
export function createHeartbeat(config: AdapterConfig) {
  const run = { instance: randomUUID(), digest: digestOfWiring(config) };
  const startedAt = performance.now();
  let giveWay = () => {};

  return {
    superseded: new Promise<void>((resolve) => {
      giveWay = resolve;
    }),
    /** Resolves to the safety moves that wait for this adapter. */
    async beat(client: Client) {
      const uptime_sec = (performance.now() - startedAt) / 1000;
      const { superseded, safety_moves = [] } = await client.call("adapter.heartbeat", { ...run, uptime_sec });
      if (superseded) giveWay();
      return safety_moves;
    },
  };
}
