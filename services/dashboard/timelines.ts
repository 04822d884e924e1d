// Folds audit rows into what a person thinks of as one thing: a command or a tool call, from its start to its end.
import type { AuditEntry } from "../../core/audit/events.ts";

export interface Line {
  row: AuditEntry;
  summary: string;
}

export type Story = [Line, ...Line[]];
export type Tone = "good" | "bad" | "wait" | "quiet";

const TONES: Record<string, Tone> = {
  ...Object.fromEntries(["confirmed", "allowed", "approved", "ran"].map((word) => [word, "good"])),
  ...Object.fromEntries(["held", "moving", "unknown", "observed"].map((word) => [word, "wait"])),
  ...Object.fromEntries(
    ["blocked", "denied", "rejected", "refused", "failed", "alert", "no verdict", "ran though denied"].map((word) => [
      word,
      "bad",
    ]),
  ),
};

export function threadOf(row: AuditEntry): string | undefined {
  if ("call_id" in row) return `${row.actor} ${row.session} ${row.call_id}`;
  const isCommand = "task_id" in row && row.task_id && row.action;
  return isCommand ? `${"requester_id" in row ? row.requester_id : row.actor} ${row.task_id}` : undefined;
}

export const endOf = (story: Story) => (story.at(-1) ?? story[0]).row;

/** Whatever happened last comes first. */
export function storiesIn(lines: Line[]): Story[] {
  const open = new Map<string | undefined, Story>();
  const stories: Story[] = [];
  for (const line of lines) {
    const { row } = line;
    const thread = threadOf(row);
    const begun = thread && row.kind !== "decision" && row.kind !== "review" ? open.get(thread) : undefined;
    const story: Story = begun ?? [line];
    if (begun) begun.push(line);
    else stories.push(story);
    // A block under an id that is in use does not end the command that has it.
    if (!(row.kind === "decision" && (row.decision === "block" || row.dry_run))) open.set(thread, story);
  }
  return stories.sort((a, b) => endOf(b).seq - endOf(a).seq);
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
      return row.approved ? "approved" : row.failed.length > 0 ? "held" : "rejected";
    case "claim":
      return row.granted ? "moving" : "refused";
    case "review":
      return row.decision === "allow" ? "allowed" : row.observed ? "observed" : "denied";
    case "outcome":
    case "safety_move":
    case "tool_result":
      return row.outcome.replaceAll("_", " ");
    default:
      return undefined;
  }
}

export function statusOf(story: Story): { word: string; tone: Tone } {
  const word = story.map(({ row }) => wordFor(row)).findLast(Boolean) ?? story[0].row.kind.replace(/_.*/, "");
  return { word, tone: TONES[word] ?? "quiet" };
}
