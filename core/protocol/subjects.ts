// The names of NATS subjects and streams. Clients in other languages use them too, so they never change.

/** Each account sees its slice of the JetStream API under this prefix. */
export const JETSTREAM_PREFIX = "sg.js";

/** The one durable consumer of every inbox. */
export const INBOX_CONSUMER = "reader";

export const callSubject = (principal: string, operation: string) => `sg.call.${principal}.${operation}`;
export const inboxSubject = (id: string) => `agents.${id}.inbox`;
export const outboxSubject = (id: string) => `agents.${id}.outbox`;
export const inboxStream = (id: string) => `INBOX_${id}`;
export const outboxStream = (id: string) => `OUTBOX_${id}`;
