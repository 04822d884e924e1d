import type { NatsConnection } from "@nats-io/transport-node";

const PING_EVERY_MS = 1000;
const MAX_MISSED = 5;

/**
 * Calls `onHang` when a connected broker stops answering, as 2.9.10 can after a full disk.
 * Returns a function that stops watching.
 * It counts unanswered pings and not time, so that a stall of the gateway's own is not blamed on the broker.
 */
export function watchForHang(connection: NatsConnection, isConnected: () => boolean, onHang: () => void): () => void {
  let missed = 0;
  const reset = () => {
    missed = 0;
  };
  const timer = setInterval(() => {
    if (!isConnected()) return reset();
    if (++missed <= MAX_MISSED) return void connection.flush().then(reset, () => {});
    reset();
    onHang();
  }, PING_EVERY_MS);
  return () => clearInterval(timer);
}
