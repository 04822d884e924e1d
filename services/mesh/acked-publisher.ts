import { createInbox, type MsgHdrs, type NatsConnection } from "@nats-io/transport-node";

const ACK_TIMEOUT_MS = 3000;

/** A stream's answer: where it put the message, or why it would not. */
export type Ack =
  { stream: string; seq: number; error?: undefined } | { error: { err_code?: number; description: string } };

/** Publishes a message to a stream, and resolves to the stream's answer. Rejects if no stream answers. */
export type AckedPublisher = (subject: string, body: Uint8Array, headers: MsgHdrs) => Promise<Ack>;

/**
 * Creates a publisher that waits for JetStream's acknowledgement, as the client library's `js.publish` does.
 * The library captures a stack trace for each message, in case of failure, which costs more
 * than the rest of the publish.
 */
export function createAckedPublisher(connection: NatsConnection): AckedPublisher {
  const replyPrefix = createInbox();
  const waiting = new Map<string, (answer: Ack | Error) => void>();
  let sent = 0;

  connection.subscribe(`${replyPrefix}.*`, {
    callback(error, reply) {
      if (error) return;
      waiting.get(reply.subject)?.(reply.data.length > 0 ? reply.json<Ack>() : new Error("no stream is listening"));
    },
  });
  void connection.closed().then(() => waiting.forEach((settle) => void settle(new Error("the connection is closed"))));

  return (subject, body, headers) =>
    new Promise<Ack>((resolve, reject) => {
      const reply = `${replyPrefix}.${sent++}`;
      connection.publish(subject, body, { reply, headers });
      const timer = setTimeout(() => settle(new Error("timeout")), ACK_TIMEOUT_MS);
      waiting.set(reply, settle);

      function settle(answer: Ack | Error): void {
        clearTimeout(timer);
        waiting.delete(reply);
        if (answer instanceof Error) reject(answer);
        else resolve(answer);
      }
    });
}
