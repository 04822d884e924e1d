// Lays a digest out as text, for a terminal and for a push.
import { formatCount, printable } from "../base/text.ts";
import type { Digest, DigestItem } from "../protocol/operations/digest.ts";
import { shorten } from "./notes.ts";
import { senderName } from "./wording.ts";

/** ntfy takes 4,096 bytes. Apple and Google take as many for a whole push, so this leaves room for the rest of one. */
const MAX_PUSH_BYTES = 2500;

/** It shortens only the list of agents. The other lists are short enough already. */
const TERMINAL_LIMIT = 20;

const ALL_QUIET = "Nothing needs attention. No agent did anything, and nothing was stopped.";

const lineOf = ({ text, when }: DigestItem) => (when ? `${text} (${when})` : text);

/** The digest's sections, with at most about `limit` items in each list. `bullet` begins each item. */
function sectionsOf({ attention, agents, stopped }: Digest, limit: number, bullet: string): string[] {
  if (attention.length + agents.length + stopped.length === 0) return [ALL_QUIET];
  const list = (items: DigestItem[], most: number) =>
    shorten(items, most, (item) => item).map((item) => bullet + lineOf(item));
  const shown = agents.slice(0, limit);
  const others = agents.length - shown.length;
  const deeds = [
    ...shown.flatMap(({ id, summary, did }) => [
      `${bullet}${senderName(id)}: ${summary}`,
      ...list(did, Math.floor(limit / 3)).map((line) => `  ${line}`),
    ]),
    ...(others > 0 ? [`${bullet}And ${formatCount(others, "other agent")}.`] : []),
  ];
  return [
    ...(attention.length > 0 ? ["Needs attention", ...list(attention, limit)] : ["Nothing needs attention."]),
    ...(agents.length > 0 ? ["", "What agents did", ...deeds] : []),
    ...(stopped.length > 0 ? ["", "What was stopped", ...list(stopped, Math.ceil(limit / 2))] : []),
  ];
}

export const digestLines = (digest: Digest) => [digest.period, "", ...sectionsOf(digest, TERMINAL_LIMIT, "  ")];

/** The title and the message of the daily push. Its lists are shortened until it fits. */
export function digestPush(digest: Digest): { title: string; message: string } {
  const messageWith = (limit: number) => sectionsOf(digest, limit, "• ").map(printable).join("\n");
  const fits = (limit: number) => new TextEncoder().encode(messageWith(limit)).length <= MAX_PUSH_BYTES;
  const title = `Skillguard: daily digest${digest.attention.length > 0 ? ", needs attention" : ""}`;
  return { title, message: messageWith([10, 7, 5, 3, 2, 1].find(fits) ?? 0) };
}
