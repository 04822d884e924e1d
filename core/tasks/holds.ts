// What held commands and held tool calls have in common.
import { randomBytes } from "node:crypto";

/** How many holds one sender may have at once, so that no sender can bury an owner in requests. */
export const MAX_HOLDS = 10;

/** An id that the gateway makes up for a hold. */
export const newHoldId = () => `h-${randomBytes(4).toString("hex")}`;

/**
 * Whether a task's id can be reused as the id of its hold. Senders choose task ids, and approval prompts display them.
 * Only a short id or a UUID is reused, so that a sender cannot put a message in the prompt.
 */
export const isPlainId = (id: string) => /^(?!h-)(\w[\w.:-]{0,15}|[0-9a-f-]{36})$/.test(id);
