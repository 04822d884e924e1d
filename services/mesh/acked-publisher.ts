import { createInbox, type MsgHdrs, type NatsConnection } from "@nats-io/transport-node";

const ACK_WITHIN_MS = 3000;

/** A stream's answer: where it put the message, or why it would not. */
export type Ack =
  { stream: string; seq: number; error?: undefined } | { error: { err_code?: number; description: string } };

/**
 * Publishes to streams, and rejects if none answers. The client library's own way captures a stack trace for each
 * message, in case of failure, which costs more than the rest of the publish.
 */
export function createAckedPublisher(connection: NatsConnection) {
  const inbox = createInbox();
  const waiting = new Map<string, (answer: Ack | Error) => void>();
  let sent = 0;

  connection.subscribe(`${inbox}.*`, {
    callback(fault, reply) {
      if (fault) return;
      waiting.get(reply.subject)?.(reply.data.length > 0 ? reply.json<Ack>() : new Error("no stream is listening"));
    },
  });
  void connection.closed().then(() => waiting.forEach((settle) => void settle(new Error("the connection is closed"))));

  return (subject: string, body: Uint8Array, headers: MsgHdrs) =>
    new Promise<Ack>((resolve, reject) => {
      const reply = `${inbox}.${sent++}`;
      connection.publish(subject, body, { reply, headers });
      const timer = setTimeout(() => settle(new Error("timeout")), ACK_WITHIN_MS);
      waiting.set(reply, settle);

      function settle(answer: Ack | Error): void {
        clearTimeout(timer);
        waiting.delete(reply);
        if (answer instanceof Error) reject(answer);
        else resolve(answer);
      }
    });
}
