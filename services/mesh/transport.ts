import type { Msg, NatsConnection, Subscription } from "@nats-io/transport-node";
import { asSkillguardError, SkillguardError } from "../../core/base/errors.ts";
import type { Role } from "../../core/protocol/names.ts";
import { createFloodCounter, FLOOD_PAUSE_MS, hasPriority } from "../../core/protocol/operations/flood.ts";
import { type Dispatch, errorReply } from "../../core/protocol/operations/wire.ts";
import { provenSubject } from "./accounts.ts";

export interface Transport {
  /** Listens to these principals, and to no others. */
  setSubscriptions(principals: string[]): Promise<void>;
  stop(): void;
}

/**
 * Answers the requests of the principals that have one role.
 * Only a principal's own account imports its subject, so the subject of a request proves who sent it.
 */
export function serveOperations(
  connection: NatsConnection,
  role: Role,
  dispatch: Dispatch,
  keyOf: (id: string) => string | undefined,
): Transport {
  const subscriptions = new Map<string, Subscription>();

  async function handle({ subject, data }: Msg): Promise<unknown> {
    const [, , principal = "", key, ...operation] = subject.split(".");
    if (keyOf(principal) === key) return dispatch({ principal, via: "nkey" }, operation.join("."), data);
    throw new SkillguardError("unauthenticated", `the credential of ${principal} has been revoked or replaced`);
  }

  function respond(request: Msg, reply: unknown): void {
    if (connection.isClosed()) return;
    const bytes = Buffer.from(JSON.stringify(reply));
    if (bytes.length <= (connection.info?.max_payload ?? Infinity)) request.respond(bytes);
    else respond(request, errorReply(new SkillguardError("too_large", "the answer is too large; ask for less")));
  }

  /**
   * Subscribes to a principal's requests. If the principal floods, this unsubscribes for a moment,
   * and the broker drops the flood before it costs us anything.
   */
  function listenTo(principal: string): void {
    const isFlood = createFloodCounter(() => performance.now());

    function noteRefusal({ data }: Msg): void {
      if (!isFlood(data.length) || subscription.isClosed()) return;
      subscription.unsubscribe();
      setTimeout(() => subscriptions.get(principal) === subscription && listenTo(principal), FLOOD_PAUSE_MS).unref();
    }

    const subscription = connection.subscribe(provenSubject(principal, "*"), {
      callback(subscriptionError, request) {
        if (subscriptionError) return;
        handle(request).then(
          (reply) => respond(request, reply),
          (cause) => {
            const error = asSkillguardError(cause);
            if (error.code === "rate_limited" && !hasPriority(role)) noteRefusal(request);
            respond(request, errorReply(error));
          },
        );
      },
    });
    subscriptions.set(principal, subscription);
  }

  function keepOnly(principals: string[]): void {
    for (const [id, subscription] of subscriptions)
      if (!principals.includes(id) && subscriptions.delete(id)) subscription.unsubscribe();
  }

  return {
    setSubscriptions(principals) {
      keepOnly(principals);
      for (const id of principals) if (!subscriptions.has(id)) listenTo(id);
      return connection.flush();
    },
    stop: () => keepOnly([]),
  };
}
