import type { ConsumerInfo, JetStreamManager, StreamState } from "@nats-io/jetstream";
import { INBOX_CONSUMER, inboxSubject } from "../../core/protocol/subjects.ts";

/** An inbox is read in order, one message at a time, and keeps nothing that was acknowledged. */
function hasLostItsPlace(
  { delivered, ack_floor }: ConsumerInfo,
  { messages, first_seq, last_seq }: StreamState,
): boolean {
  const oldestDue = Math.max(delivered.stream_seq, ack_floor.stream_seq + 1);
  return delivered.stream_seq > last_seq || (messages > 0 && first_seq < oldestDue);
}

/**
 * A stream and its consumer are saved apart, so after a crash they can disagree. The consumer may then wait for ever on a
 * message that is gone, or pass over new ones. Such consumers are deleted, since a new one begins with what is there.
 * Returns their streams.
 */
export async function dropLostConsumers(manager: JetStreamManager): Promise<string[]> {
  const dropped = [];
  for await (const { config, state } of manager.streams.list(inboxSubject("*"))) {
    if (state.consumer_count === 0) continue;
    const consumer = await manager.consumers.info(config.name, INBOX_CONSUMER);
    // The list's account of the stream is older than the consumer's, so it is only a first look.
    if (!hasLostItsPlace(consumer, state)) continue;
    if (!hasLostItsPlace(consumer, (await manager.streams.info(config.name)).state)) continue;
    await manager.consumers.delete(config.name, INBOX_CONSUMER);
    dropped.push(config.name);
  }
  return dropped;
}
