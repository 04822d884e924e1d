// What the digest says of one command to a device, from its decision to its true end.
import type { AuditEntry, AuditKind } from "../audit/events.ts";
import type { Timeline } from "../audit/timeline.ts";
import { capitalise } from "../base/action-words.ts";
import { formatList } from "../base/text.ts";
import type { Config } from "../config/resolve.ts";
import { findVerb } from "../devices/verbs.ts";
import { splitAction } from "../protocol/constants.ts";
import type { Note } from "./notes.ts";
import { whyStopped } from "./reasons.ts";
import { senderName, sentence, type Wording } from "./wording.ts";

/** Each way in which a command can end, or can have failed to end so far, with its words. */
export const COMMAND_ENDS = {
  confirmed: "done",
  failed: "failed",
  unknown: "not confirmed",
  expired: "not carried out in time",
  canceled: "canceled",
  under_way: "under way",
  held: "waiting for approval",
  unanswered: "never answered",
  rejected: "rejected",
  refused: "refused before it moved",
  blocked: "blocked",
};

type CommandEnd = keyof typeof COMMAND_ENDS;
export type Row<Kind extends AuditKind> = Extract<AuditEntry, { kind: Kind }>;

const rowsOf = <Kind extends AuditKind>(timeline: Timeline, kind: Kind) =>
  timeline.filter((row): row is Row<Kind> => row.kind === kind);

function endOf(decision: Row<"decision">, timeline: Timeline): CommandEnd {
  if (decision.decision === "block" || rowsOf(timeline, "undelivered").length > 0) return "blocked";
  const answers = rowsOf(timeline, "approval");
  if (answers.some(({ approved, failed }) => !approved && failed.length === 0)) return "rejected";
  // Only the approval that delivers the command records a digest of it.
  const isWaiting = decision.decision === "hold" && !answers.some(({ message_digest }) => message_digest);
  const outcome = rowsOf(timeline, "outcome")[0]?.outcome;
  if (!isWaiting) return outcome ?? "under_way";
  if (outcome !== "expired") return outcome ?? "held";
  // An owner did answer, but the policy no longer allowed the command.
  return answers.some(({ failed }) => failed.length > 0) ? "refused" : "unanswered";
}

/** Makes the note for a command. Its `kind` is the command's end. */
export function noteOnCommand(
  decision: Row<"decision"> & { action: string },
  timeline: Timeline,
  config: Config,
  wording: Wording,
): Note {
  const { actor: agent, action, args, origin_id: origin = agent } = decision;
  const end = endOf(decision, timeline);
  // A sender can write any words in the shape of an action. One that was not blocked was real at the time.
  const isReal = decision.decision !== "block" || typeof findVerb(config.devices, action) !== "string";
  const device = isReal ? splitAction(action).device : undefined;
  const onBehalf = origin === agent ? "" : ` for ${origin}`;
  const about = { kind: end, agent, device, at: decision.at, isImportant: wording.isWayIn(device) };
  const variant = `${isReal && action} ${origin}`;
  const answers = rowsOf(timeline, "approval");
  const [outcome] = rowsOf(timeline, "outcome");

  if (end === "unanswered") {
    const request = () => `${senderName(agent)} asked to ${wording.action(action)}${onBehalf}`;
    return { ...about, section: "attention", variant, words: () => `${request()}, and was not approved in time.` };
  }

  if (end === "blocked" || end === "refused" || end === "rejected") {
    const failed = timeline.flatMap((row) => ("failed" in row ? row.failed : []));
    const rejecter = end === "rejected" ? answers.at(-1)?.actor : undefined;
    const words = () => {
      const attempt = isReal ? `tried to ${wording.action(action)}` : "asked for an action that the home does not have";
      const why = rejecter
        ? `${rejecter} rejected it.`
        : whyStopped(failed, wording) || sentence(wording.message(outcome?.reason) ?? "It was refused");
      return `${senderName(agent)} ${attempt}${onBehalf}.${isReal ? ` ${why}` : ""}`;
    };
    const cause = isReal ? (rejecter ?? failed.map(({ id }) => id)) : "";
    return { ...about, section: "stopped", variant: `${variant} ${cause}`, words };
  }

  const approvers = [...new Set(answers.filter(({ approved }) => approved).map(({ actor }) => actor))].sort();
  const lateReport = rowsOf(timeline, "late_report").at(-1)?.report;
  const words = (count: number) => {
    const numbers = wording.numbers(device, args);
    const values = numbers && (count === 1 ? ` with ${numbers}` : `, the last time with ${numbers}`);
    const approval = approvers.length > 0 ? `, approved by ${formatList(approvers, "and")}` : "";
    const reason = end === "failed" && wording.message(outcome?.reason);
    const later = wording.message(lateReport);
    const ending = `${COMMAND_ENDS[end]}${reason ? ` (${reason})` : ""}${later ? `, and later reported as ${later}` : ""}`;
    return `${capitalise(wording.action(action))}${onBehalf}${values}${approval}: ${ending}.`;
  };
  return { ...about, section: "did", variant: `${variant} ${approvers} ${lateReport !== undefined}`, words };
}
