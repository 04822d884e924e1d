// Limits how many holds are announced. Agents cause holds at will, and push services limit what they will carry:
// ntfy takes 60 messages at once from one address, and ntfy.sh takes 250 a day.
import { DAY, MINUTE, type Seconds } from "../../../core/base/time.ts";
import type { NotifyTarget } from "../../../core/config/notify.ts";
import { MAX_HOLDS } from "../../../core/tasks/holds.ts";

/**
 * How many messages about holds may be sent within a sliding window. One sender cannot use up all the others' room.
 * The short window stops floods, and a hold that an owner has answered is no part of a flood.
 */
const WINDOWS = [
  { within: 5 * MINUTE, total: 30, perSender: MAX_HOLDS, countsAnswered: false },
  { within: DAY, total: 100, perSender: 50, countsAnswered: true },
];

/** One announced hold. */
export interface Charge {
  readonly sender: string;
  readonly at: Seconds;
  isAnswered: boolean;
}

export interface HoldBudget {
  hasRoomFor(sender: string, targets: NotifyTarget[]): boolean;
  charge(sender: string): Charge;
}

/**
 * How many messages one hold costs the server that gets the most. Topics on one ntfy server share its limits.
 * An owner is also told how the hold ended, which counts where there is a daily limit.
 */
function costOfHold(targets: NotifyTarget[], within: Seconds): number {
  const costs = new Map<string, number>();
  for (const target of targets) {
    if (!("ntfy" in target)) continue;
    const { host } = new URL(target.ntfy);
    const countsEnding = target.owner !== undefined && within === DAY && host === "ntfy.sh";
    costs.set(host, (costs.get(host) ?? 0) + (countsEnding ? 2 : 1));
  }
  return Math.max(1, ...costs.values());
}

/** `now` must be monotonic. */
export function createHoldBudget(now: () => Seconds): HoldBudget {
  let charges: Charge[] = [];

  return {
    hasRoomFor: (sender, targets) =>
      WINDOWS.every(({ within, total, perSender, countsAnswered }) => {
        const cost = costOfHold(targets, within);
        const recent = charges.filter(({ at, isAnswered }) => now() - at < within && (countsAnswered || !isAnswered));
        const own = recent.filter((charge) => charge.sender === sender);
        return recent.length === 0 || ((recent.length + 1) * cost <= total && (own.length + 1) * cost <= perSender);
      }),

    charge(sender) {
      const charge = { sender, at: now(), isAnswered: false };
      charges = [...charges.filter(({ at }) => now() - at < DAY), charge];
      return charge;
    },
  };
}
