// The text of the notifications about a hold.
import type { HoldEnd, Notification } from "../../../core/audit/notification.ts";
import { formatLocalTime, localTime } from "../../../core/base/calendar.ts";
import { describeProgress } from "../../../core/base/hold-progress.ts";
import { printable } from "../../../core/base/text.ts";
import type { Ending } from "./endings.ts";
import type { PendingHold } from "./pending-hold.ts";

type Text = Pick<Notification, "title" | "message">;

const TITLES: Record<HoldEnd, string> = {
  approved: "Skillguard: approved",
  rejected: "Skillguard: rejected",
  expired: "Skillguard: request expired",
  withdrawn: "Skillguard: request withdrawn",
};

export const LAST_FOR_NOW = "Further requests may not be announced for a while. To see them: skillguard approval list";

/** A sender can choose its hold's id. This is the form of an id that has no room for a phrase, such as `visit-2`. */
const ID_WITHOUT_WORDS = /^([a-z]{0,8}[-_]?\d*|h-[0-9a-f]{8}|[0-9a-f-]{36})$/;

/** Tells the reader of a target without buttons how to answer. */
export const howToAnswer = (id: string) =>
  ID_WITHOUT_WORDS.test(id)
    ? `To allow it: skillguard approval approve ${id}`
    : "To answer it: skillguard approval list";

const asMessage = (lines: string[]) => lines.map(printable).join("\n");

/** Says what is asked, on what evidence, who has agreed so far, and how long there is to answer. */
export function linesAbout({ hold, describe }: PendingHold): string[] {
  const { request, details } = describe();
  const progress = describeProgress(hold);
  const until = formatLocalTime(localTime(hold.expires_at, hold.timezone));
  return [request, ...details, ...(progress ? [`Approvals: ${progress}.`] : []), `It waits until ${until}.`];
}

export const waitingText = (lines: string[]): Text => ({
  title: "Skillguard: approval needed",
  message: asMessage(lines),
});

export const endedText = (request: string, { status, how }: Ending, remark?: string): Text => ({
  title: TITLES[status],
  message: asMessage([remark ?? `It is over: ${how}.`, `The request was: ${request}`]),
});
