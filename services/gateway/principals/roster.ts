import { clip } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { GatewayEnvelope } from "../../../core/protocol/envelope.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";

const ONLINE_FOR: Seconds = 30;
const MAX_CARD_LENGTH = 16 * 1024;

interface Presence {
  /** Monotonic. */
  heard?: Seconds;
  agent_state?: string;
  card?: Record<string, unknown>;
}

export type Roster = ReturnType<typeof createRoster>;

/** Kept in memory only, so that heartbeats never write to disk. */
export function createRoster({ store, clock, log, config }: GatewayContext) {
  const presences = new Map<string, Presence>();
  const update = (id: string, change: Presence) => void presences.set(id, { ...presences.get(id), ...change });
  const silenceOf = (id: string) => clock.monotonic() - (presences.get(id)?.heard ?? -Infinity);
  const isOnline = (id: string) => silenceOf(id) < ONLINE_FOR;

  const handlers: Handlers<"roster"> = {
    roster(_, caller) {
      const { principals } = config();
      const peers = principals.get(caller.id)?.may_message ?? [];
      return [...principals]
        .filter(([id]) => caller.role !== "agent" || id === caller.id || peers.includes(id))
        .map(([id, { role }]) => {
          const { heard, ...said } = presences.get(id) ?? {};
          const last_seen_at = heard === undefined ? undefined : clock.now() - silenceOf(id);
          const revoked = store.verifiers.get(id)?.status === "revoked" || undefined;
          return { id, role, online: !revoked && isOnline(id), revoked, last_seen_at, ...said };
        });
    },
  };

  return {
    handlers,
    isOnline,
    silenceOf,
    heardFrom: (id: string) => update(id, { heard: clock.monotonic() }),
    forget: (id: string) => void presences.delete(id),

    take(notice: GatewayEnvelope): void {
      const { sender_id, payload } = notice;
      if (notice.type === "status") update(sender_id, { agent_state: notice.agent_state });
      if (notice.type === "register") {
        update(sender_id, { card: JSON.stringify(payload).length <= MAX_CARD_LENGTH ? payload : { too_large: true } });
      }
      if (notice.type === "log") {
        log.info(
          { event: "agent_log", sender_id },
          `${sender_id} says: ${clip(payload.text ?? JSON.stringify(payload), 1000)}`,
        );
      }
    },
  };
}
