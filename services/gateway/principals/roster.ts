import { clip } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { GatewayEnvelope } from "../../../core/protocol/envelope.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";

const ONLINE_FOR: Seconds = 30;
const MAX_CARD_LENGTH = 16 * 1024;

interface Presence {
  /** On the monotonic clock. */
  heardAt?: Seconds;
  agent_state?: string;
  card?: Record<string, unknown>;
}

/** When each principal was last heard, and what it has said of itself. It is in memory only, so heartbeats write nothing. */
export interface Roster {
  handlers: Handlers<"roster">;
  isOnline(id: string): boolean;
  /** How long ago the principal made its last request. */
  silenceOf(id: string): Seconds;
  heardFrom(id: string): void;
  forget(id: string): void;
  /** Takes a `register`, `heartbeat`, `status` or `log` envelope. */
  accept(envelope: GatewayEnvelope): void;
}

export function createRoster({ store, clock, log, config }: GatewayContext): Roster {
  const presences = new Map<string, Presence>();
  const update = (id: string, change: Presence) => void presences.set(id, { ...presences.get(id), ...change });
  const silenceOf = (id: string) => clock.monotonic() - (presences.get(id)?.heardAt ?? -Infinity);
  const isOnline = (id: string) => silenceOf(id) < ONLINE_FOR;

  const handlers: Handlers<"roster"> = {
    roster(_, caller) {
      const { principals } = config();
      const peers = principals.get(caller.id)?.may_message ?? [];
      return [...principals]
        .filter(([id]) => caller.role !== "agent" || id === caller.id || peers.includes(id))
        .map(([id, { role }]) => {
          const { heardAt, ...said } = presences.get(id) ?? {};
          const last_seen_at = heardAt === undefined ? undefined : clock.now() - silenceOf(id);
          const revoked = store.verifiers.get(id)?.status === "revoked" || undefined;
          const suspended = store.suspensions.get(id) !== undefined || undefined;
          return { id, role, online: !revoked && isOnline(id), revoked, suspended, last_seen_at, ...said };
        });
    },
  };

  return {
    handlers,
    isOnline,
    silenceOf,
    heardFrom: (id: string) => update(id, { heardAt: clock.monotonic() }),
    forget: (id: string) => void presences.delete(id),

    accept(envelope: GatewayEnvelope): void {
      const { sender_id, payload } = envelope;
      if (envelope.type === "status") update(sender_id, { agent_state: envelope.agent_state });
      if (envelope.type === "register") {
        update(sender_id, { card: JSON.stringify(payload).length <= MAX_CARD_LENGTH ? payload : { too_large: true } });
      }
      if (envelope.type === "log") {
        log.info(
          { event: "agent_log", sender_id },
          `${sender_id} says: ${clip(payload.text ?? JSON.stringify(payload), 1000)}`,
        );
      }
    },
  };
}
