import type { Stamp } from "../audit/events.ts";
import type { Instant } from "../base/time.ts";

/** An admitted envelope on its way. It stays in the store until every mailbox has answered. */
export interface Delivery {
  sender: string;
  id: string;
  recipients: string[];
  /** The envelope, byte for byte as the mailboxes will hold it. */
  body: string;
  stamp: Stamp;
  /** A device command is not stored: a restart would expire it, and a broker that does not answer blocks it. */
  fleeting?: true;
}

export interface OutboxCopy {
  sender: string;
  stamp: Stamp;
  message_digest: string;
  at: Instant;
}

/** Each call rejects if the broker does not answer, in which case the message may or may not be stored. */
export interface Mailboxes {
  isReachable(): boolean;
  /** Resolves to the inbox's reason if it refuses. */
  deliver(recipient: string, delivery: Delivery): Promise<string | undefined>;
  mirror(delivery: Delivery): Promise<{ retract(): Promise<unknown> }>;
  /** By inbox: how many messages wait in it. */
  depths(): Promise<Map<string, number>>;
  copies(): AsyncIterable<OutboxCopy>;
}

/** The broker dedupes across a whole stream, so the key names the sender. */
export const deliveryKey = ({ sender, id }: { sender: string; id: string }) => `${sender}:${id}`;
