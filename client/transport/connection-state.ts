import type { NatsConnection } from "@nats-io/transport-node";

interface Listeners {
  onDisconnect?(): void;
  onReconnect?(): void;
}

/**
 * Follows a NATS connection until it closes.
 * Returns a function that says false between a disconnect and the reconnect.
 */
export function watchConnection(connection: NatsConnection, { onDisconnect, onReconnect }: Listeners): () => boolean {
  let isConnected = true;

  async function follow(): Promise<void> {
    for await (const { type } of connection.status()) {
      if (type === "disconnect") {
        isConnected = false;
        onDisconnect?.();
      } else if (type === "reconnect") {
        isConnected = true;
        onReconnect?.();
      }
    }
  }

  void follow();
  return () => isConnected;
}
