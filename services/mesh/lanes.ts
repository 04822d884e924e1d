// A connection delivers in order, so a flood delays whatever shares a connection with it.
// Each role's requests therefore arrive on a connection of their own, called a lane.
// The mailboxes and the watchdog use another.
import type { NatsConnection } from "@nats-io/transport-node";
import type { Config } from "../../core/config/resolve.ts";
import { ROLES, type Role } from "../../core/protocol/names.ts";
import type { Transport } from "./transport.ts";

export interface Lanes {
  /** Listens to the principals of this config, and to no others. */
  setSubscriptions(config: Config): Promise<void>;
  /** Takes no more requests. Answers still go out until `close`. */
  stop(): void;
  close(): Promise<void>;
}

interface Lane {
  connection: NatsConnection;
  transport: Transport;
  principals: string[];
}

/** Creates the lanes. A role's connection is opened when the first principal has that role. */
export function createLanes(
  dial: () => Promise<NatsConnection>,
  serve: (connection: NatsConnection, role: Role) => Transport,
): Lanes {
  const lanes = new Map<Role, Lane>();

  async function listen(role: Role, principals: string[]): Promise<void> {
    let lane = lanes.get(role);
    if (!lane && principals.length > 0) {
      const connection = await dial();
      lane = { connection, transport: serve(connection, role), principals };
      lanes.set(role, lane);
    }
    if (!lane) return;
    lane.principals = principals;
    await lane.transport.setSubscriptions(principals);
  }

  return {
    async setSubscriptions(config) {
      const withRole = (role: Role) =>
        [...config.principals].flatMap(([id, principal]) => (principal.role === role ? id : []));
      // A principal whose role has changed leaves its old lane first, or both lanes would serve its requests.
      const staying = (role: Role, lane: Lane) =>
        lane.principals.filter((id) => config.principals.get(id)?.role === role);
      await Promise.all([...lanes].map(([role, lane]) => listen(role, staying(role, lane))));
      await Promise.all(ROLES.map((role) => listen(role, withRole(role))));
    },
    stop() {
      for (const { transport } of lanes.values()) transport.stop();
    },
    async close() {
      await Promise.all([...lanes.values()].map(({ connection }) => connection.close()));
    },
  };
}
