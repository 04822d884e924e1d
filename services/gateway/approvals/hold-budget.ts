// Limits how many holds are announced. Agents cause holds at will, and push services limit what they will carry:
// ntfy takes 60 messages at once from one address, and ntfy.sh takes 250 a day.
import { DAY, MINUTE, type Seconds } from "../../../core/base/time.ts";
import { costToBusiestServer, type NotifyTarget } from "../../../core/config/notify.ts";
import { MAX_HOLDS } from "../../../core/tasks/holds.ts";

/**
 * How many messages about holds may be sent within a sliding window. A sender's first hold in a window
 * always fits, so that other senders cannot silence it.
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

/** How many messages one hold costs. An owner is also told how the hold ended, which counts where there is a daily limit. */
const costOfHold = (targets: NotifyTarget[], within: Seconds) =>
  costToBusiestServer(targets, ({ owner }, server) => (owner && within === DAY && server === "ntfy.sh" ? 2 : 1));

/** `now` must be monotonic. */
export function createHoldBudget(now: () => Seconds): HoldBudget {
  let charges: Charge[] = [];

  return {
    hasRoomFor: (sender, targets) =>
      WINDOWS.every(({ within, total, perSender, countsAnswered }) => {
        const cost = costOfHold(targets, within);
        const recent = charges.filter(({ at, isAnswered }) => now() - at < within && (countsAnswered || !isAnswered));
        const own = recent.filter((charge) => charge.sender === sender);
        return own.length === 0 || ((recent.length + 1) * cost <= total && (own.length + 1) * cost <= perSender);
      }),

    charge(sender) {
      const charge = { sender, at: now(), isAnswered: false };
      charges = [...charges.filter(({ at }) => now() - at < DAY), charge];
      return charge;
    },
  };
}
