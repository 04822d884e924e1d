// Tells the agent what the sandbox stopped, and how to ask for it.
import { printable } from "../../../core/base/text.ts";
import { askingLine, type Resource } from "../../../core/review/resources.ts";
import type { Stop } from "../keeper/protocol.ts";

/** More would bury the command's own output. `review.report` takes 20 at most, and targets of this length. */
const MAX_STOPS = 10;
const MAX_TARGET = 4096;

const ATTEMPTS: Record<Resource["kind"], string> = {
  fetch: "reaching",
  read: "reading",
  write: "changing",
  env: "using the variable",
};

/** Keeps the first mention of each resource. The call chose the targets, so each is made safe to print on one line. */
export function distinct(stops: Stop[]): Stop[] {
  const tidy = stops.map((stop) => ({ ...stop, target: printable(stop.target).slice(0, MAX_TARGET) }));
  const lines = tidy.map(askingLine);
  return tidy.filter((stop, index) => lines.indexOf(askingLine(stop)) === index).slice(0, MAX_STOPS);
}

function describeStop({ kind, target, reason, askable }: Stop): string {
  const isInReason = kind !== "write" && reason?.includes(target);
  const what = isInReason ? "stopped a request" : `kept this call from ${ATTEMPTS[kind]} ${target}`;
  const never = askable ? [] : "That can never be allowed, so do not ask for it.";
  return [`Skillguard's sandbox ${what}.`, reason ? printable(reason) : [], never].flat().join(" ");
}

export function describeStops(stops: Stop[]): string {
  const lines = stops.filter(({ askable }) => askable).map(askingLine);
  const these = lines.length > 1 ? "these lines" : "this line";
  const advice = `If the task needs it, ask the user: send the command again with ${these} at the top.`;
  return ["", ...stops.map(describeStop), ...(lines.length > 0 ? [advice, ...lines] : [])].join("\n");
}
