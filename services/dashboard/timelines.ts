// Groups audit rows into timelines. A timeline is one command or one tool call, from its start to its end.
import type { AuditEntry } from "../../core/audit/events.ts";

export interface FeedItem {
  row: AuditEntry;
  summary: string;
}

export type Timeline = [FeedItem, ...FeedItem[]];
export type Tone = "good" | "bad" | "wait" | "quiet";

const WORDS_BY_TONE: [Tone, string[]][] = [
  ["good", ["confirmed", "allowed", "approved", "ran", "confined"]],
  ["wait", ["held", "moving", "unknown", "observed", "asked", "widened", "stopped"]],
  ["bad", ["blocked", "denied", "rejected", "refused", "failed", "alert"]],
  ["bad", ["no verdict", "ran though denied", "ran unconfined", "unconfined"]],
];

const SANDBOX_WORDS = ["confined", "widened", "unconfined", "stopped"];

/** The key that the rows of one command or tool call share. Any other row has no key, and is a timeline by itself. */
export function timelineKey(row: AuditEntry): string | undefined {
  if ("call_id" in row) return `${row.actor} ${row.session} ${row.call_id}`;
  const isCommand = "task_id" in row && row.task_id && row.action;
  return isCommand ? `${"requester_id" in row ? row.requester_id : row.actor} ${row.task_id}` : undefined;
}

export const lastRowOf = (timeline: Timeline) => (timeline.at(-1) ?? timeline[0]).row;

/** Groups a feed into timelines, with the most recently active first. */
export function timelinesIn(feed: FeedItem[]): Timeline[] {
  const open = new Map<string | undefined, Timeline>();
  const timelines: Timeline[] = [];
  for (const item of feed) {
    const { row } = item;
    const key = timelineKey(row);
    const begun = key && row.kind !== "decision" && row.kind !== "review" ? open.get(key) : undefined;
    const timeline: Timeline = begun ?? [item];
    if (begun) begun.push(item);
    else timelines.push(timeline);
    // A blocked command or a dry run may reuse the id of a live command. Later rows still belong to the live command.
    if (!(row.kind === "decision" && (row.decision === "block" || row.dry_run))) open.set(key, timeline);
  }
  return timelines.sort((a, b) => lastRowOf(b).seq - lastRowOf(a).seq);
}

function wordFor(row: AuditEntry): string | undefined {
  switch (row.kind) {
    case "decision":
      return row.dry_run ? "dry run" : { allow: "allowed", block: "blocked", hold: "held" }[row.decision];
    case "signed_in":
    case "signed_out":
      return "login";
    case "undelivered":
      return "blocked";
    case "approval":
      // One owner's yes may still wait for another's.
      if (row.approved && (row.approved_by?.length ?? 1) < (row.approvals_needed ?? 1)) return "held";
      return row.approved ? "approved" : row.failed.length > 0 ? "held" : "rejected";
    case "claim":
      return row.granted ? "moving" : "refused";
    case "review":
      if (row.decision === "allow") return "allowed";
      return row.observed ? "observed" : row.decision === "ask" ? "asked" : "denied";
    case "confined":
      return row.unconfined ? "unconfined" : row.widened ? "widened" : "confined";
    case "sandbox_stop":
      return "stopped";
    case "outcome":
    case "safety_move":
    case "tool_result":
      return row.outcome.replaceAll("_", " ");
    default:
      return undefined;
  }
}

/** The word and the colour for a timeline's badge. */
export function statusOf(timeline: Timeline): { word: string; tone: Tone } {
  const words = timeline.flatMap(({ row }) => wordFor(row) ?? []);
  const [before, last] = [words.at(-2), words.at(-1)];
  // What the sandbox did with a call says more than that the call has ended.
  const isTelling =
    (last === "ran" && before !== undefined && SANDBOX_WORDS.includes(before)) ||
    (last === "failed" && before === "stopped");
  const word = (isTelling ? before : last) ?? timeline[0].row.kind.replace(/_.*/, "");
  return { word, tone: WORDS_BY_TONE.find(([, listed]) => listed.includes(word))?.[0] ?? "quiet" };
}
