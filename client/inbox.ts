import { type Consumer, type JsMsg, jetstream } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { messageOf, SkillguardError } from "../core/base/errors.ts";
import type { Delivered } from "../core/protocol/envelope.ts";
import { INBOX_CONSUMER, inboxStream, JETSTREAM_PREFIX } from "../core/protocol/subjects.ts";

const STILL_WORKING_MS = 2000;
/** Short, because the broker hands the next message to a pull that a reader left behind when it stopped. */
const PULL_MS = 3000;
const RETRY_MS = 1000;
const SLOWEST_RETRY_MS = 10_000;

export type Handler = (envelope: Delivered) => void | Promise<void>;

export interface Reading {
  /** Finishes the envelope in hand, and takes no more. */
  stop(): Promise<void>;
}

export async function readInbox(
  connection: NatsConnection,
  inbox: string,
  handle: Handler,
  onError: (error: unknown) => void,
): Promise<Reading> {
  const consumer: Consumer = await jetstream(connection, { apiPrefix: JETSTREAM_PREFIX })
    .consumers.get(inboxStream(inbox), INBOX_CONSUMER)
    .catch((cause) => {
      if (/Permissions Violation/.test(messageOf(cause))) {
        throw new SkillguardError("forbidden", `${inbox} has no inbox that this credential may read`, { cause });
      }
      throw new SkillguardError("unavailable", `cannot read the inbox of ${inbox}: ${messageOf(cause)}`, { cause });
    });
  const messages = await consumer.consume({ max_messages: 1, expires: PULL_MS, idle_heartbeat: 1000 });

  /** Tells the broker, unless the connection has ended, in which case the envelope simply comes again. */
  const tell = (say: () => void) => connection.isClosed() || say();

  async function take(message: JsMsg): Promise<void> {
    const keepalive = setInterval(() => tell(() => message.working()), STILL_WORKING_MS);
    try {
      await handle(message.json());
      tell(() => message.ack());
    } catch (error) {
      onError(error);
      tell(() => message.nak(Math.min(message.info.deliveryCount * RETRY_MS, SLOWEST_RETRY_MS)));
    } finally {
      clearInterval(keepalive);
    }
  }

  const finished = (async () => {
    for await (const message of messages) await take(message);
  })().catch(onError);

  return {
    async stop() {
      messages.stop();
      await finished;
    },
  };
}
