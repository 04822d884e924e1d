import type { JetStreamManager } from "@nats-io/jetstream";
import { headers, type NatsConnection } from "@nats-io/transport-node";
import { sha256 } from "../../core/base/digest.ts";
import { type Delivery, deliveryKey, type Mailboxes, type OutboxCopy } from "../../core/ports/mailboxes.ts";
import { inboxStream, inboxSubject, outboxStream, outboxSubject } from "../../core/protocol/subjects.ts";
import { type Ack, createAckedPublisher } from "./acked-publisher.ts";

const STAMP_HEADER = "Skillguard-Audit";

export function createMailboxes(
  connection: NatsConnection,
  manager: JetStreamManager,
  isReachable: () => boolean,
): Mailboxes {
  const js = manager.jetstream();
  const publishAcked = createAckedPublisher(connection);

  /** Nothing of the client's own headers gets here. */
  function publish(subject: string, delivery: Delivery, ours = headers()): Promise<Ack> {
    if (!isReachable()) throw new Error("nats-server is not connected");
    ours.set("Nats-Msg-Id", deliveryKey(delivery));
    return publishAcked(subject, Buffer.from(delivery.body), ours);
  }

  async function* copiesIn(stream: string, lastSeq: number): AsyncIterable<OutboxCopy> {
    const messages = await (await js.consumers.get(stream)).consume({
      max_messages: 100,
      abort_on_missing_resource: true,
    });
    for await (const message of messages) {
      const [run, seq, hash = ""] = message.headers?.get(STAMP_HEADER).split(" ") ?? [];
      yield {
        sender: stream.slice(outboxStream("").length),
        stamp: { run: Number(run) || 0, seq: Number(seq) || Infinity, hash },
        message_digest: sha256(message.data),
        at: message.time.getTime() / 1000,
      };
      if (message.seq >= lastSeq || message.info.pending === 0) return;
    }
  }

  return {
    isReachable,

    async deliver(recipient, delivery) {
      const { error } = await publish(inboxSubject(recipient), delivery);
      if (!error) return undefined;
      const { description } = error;
      // A cluster that is electing a leader has not refused anything.
      if (/temporarily|leader/i.test(description)) throw new Error(description);
      const isFull = /maximum (messages|bytes)/.test(description);
      return `the inbox of ${recipient} ${isFull ? "is full" : "refused the message"} (${description})`;
    },

    async mirror(delivery) {
      const { run, seq, hash } = delivery.stamp;
      const stamped = headers();
      stamped.set(STAMP_HEADER, `${run} ${seq} ${hash}`);
      const copy = await publish(outboxSubject(delivery.sender), delivery, stamped);
      if (copy.error) throw new Error(copy.error.description);
      return { retract: () => manager.streams.deleteMessage(copy.stream, copy.seq, false) };
    },

    async depths() {
      const depths = new Map<string, number>();
      if (!isReachable()) return depths;
      for await (const { config, state } of manager.streams.list(inboxSubject("*")))
        depths.set(config.name.slice(inboxStream("").length), state.messages);
      return depths;
    },

    async *copies() {
      for await (const { config, state } of manager.streams.list()) {
        if (config.name.startsWith(outboxStream("")) && state.messages > 0)
          yield* copiesIn(config.name, state.last_seq);
      }
    },
  };
}
