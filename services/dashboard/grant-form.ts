// Turns what was typed in the form "Grant a lease" into the input of `lease.grant`.
import type { DeviceNames } from "../../core/base/action-words.ts";
import { DAY, HOUR, MINUTE } from "../../core/base/time.ts";
import { parseWindow } from "../../core/base/weekly-hours.ts";
import { splitAction } from "../../core/protocol/constants.ts";
import { oneLine } from "./format.ts";

/** How many actions `lease.grant` takes. */
const MAX_ACTIONS = 100;
export const ON_A_DATE = "On a date";
export const DURATIONS = new Map([
  ["After 15 minutes", 15 * MINUTE],
  ["After 1 hour", HOUR],
  ["After 8 hours", 8 * HOUR],
  ["After 1 day", DAY],
  ["After 1 week", 7 * DAY],
  ["After 30 days", 30 * DAY],
  ["After 1 year", 365 * DAY],
]);
export const BLANK = { starts: "Now", ends: "After 1 hour", from: "", until: "", hours: "", uses: "" };

/** Reads the field Hours, in which semicolons separate several periods. */
function hoursIn(text: string): string[] | undefined {
  const hours = text.split(";").filter((part) => part.trim() !== "");
  const wrong = hours.find((part) => !parseWindow(part));
  if (wrong === undefined) return hours.length > 0 ? hours : undefined;
  const advice = "Write them like 08:00-18:00, or like mon-fri 09:00-17:00; sat 10:00-12:00";
  throw new Error(`“${oneLine(wrong, 80)}” cannot be read as hours. ${advice}`);
}

export function termsIn({ starts, ends, from, until, hours, uses }: typeof BLANK) {
  return {
    from: starts === ON_A_DATE ? from : undefined,
    until: ends === ON_A_DATE ? until : undefined,
    duration_sec: DURATIONS.get(ends),
    hours: hoursIn(hours),
    uses: uses ? Number(uses) : undefined,
  };
}

/** Names a group in place of its members if the actions are too many for one request. */
export function withGroupsIfTooMany(actions: string[], { groups }: Required<DeviceNames>): string[] {
  if (actions.length <= MAX_ACTIONS) return actions;
  const viaGroup = (action: string) => {
    const { verb, device } = splitAction(action);
    const isChosen = (member: string) => actions.includes(`${verb}(${member})`);
    const [group = device] =
      [...groups].find(([, members]) => members.includes(device) && members.every(isChosen)) ?? [];
    return `${verb}(${group})`;
  };
  return [...new Set(actions.map(viaGroup))];
}
