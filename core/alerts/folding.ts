// Decides when each alert is sent to the owners. Repeats are folded into one message, and each priority has a budget.
// An alert that must wait is never dropped: it is counted in the next message about its cause and subject.
import type { Alert } from "../audit/alert.ts";
import type { Priority } from "../audit/notification.ts";
import { DAY, HOUR, MINUTE, type Seconds } from "../base/time.ts";
import { createTokenBuckets } from "../base/token-buckets.ts";

/**
 * By priority: how long repeats are collected at first and at most, and the budget. A budget is that many messages at
 * once, and it refills in a day. ntfy.sh carries 250 messages a day, of which holds may take 100. These budgets take
 * 120 at most, which leaves room for the free messages.
 */
const LIMITS: Record<Priority, { firstWait: Seconds; longestWait: Seconds; budget: number }> = {
  high: { firstWait: MINUTE, longestWait: 30 * MINUTE, budget: 20 },
  normal: { firstWait: 5 * MINUTE, longestWait: 2 * HOUR, budget: 25 },
  low: { firstWait: 15 * MINUTE, longestWait: 6 * HOUR, budget: 15 },
};

/**
 * How many messages a day one cause and subject gets without the budget, so that other alerts cannot crowd it out.
 * The number has a limit because an agent can set off an owner's alert at will, by doing what the alert is about.
 */
function freeMessages({ cause, priority }: Foldable): number {
  if (cause === "custom") return priority === "high" ? 10 : 1;
  return priority === "high" ? 1 : 0;
}

/** This many different reasons are sent at once for one cause and subject. A reason with an id in it never repeats. */
const MAX_WORDINGS = 5;

type Foldable = Pick<Alert, "cause" | "subject" | "reason"> & { priority: Priority };

/** One message to the owners: an alert, or the last of several. */
export interface AlertMessage<Item> {
  alert: Item;
  /** For alerts that had to wait: how many the message stands for, and the first of them. */
  folded?: { count: number; first: Item };
}

/** The alerts with one cause, subject and priority. A fold ends when a whole wait passes without another. */
interface Fold<Item> {
  wordingsSent: Set<string>;
  wait: Seconds;
  dueAt: Seconds;
  waiting?: Required<AlertMessage<Item>>;
}

export interface AlertFolding<Item> {
  /** Takes a new alert, and returns its message if that is to be sent at once. */
  add(alert: Item): AlertMessage<Item> | undefined;
  /** Returns the messages about waiting alerts that are now due. */
  takeDue(): AlertMessage<Item>[];
}

/** A temperature that hovers at its threshold is one thing that repeats, so the numbers in a reason are left out. */
const wordingOf = (reason: string) => reason.replace(/(?<= )-?\d+(\.\d+)?/g, "#");

/** `cost` says how much of a budget one message takes. */
export function createAlertFolding<Item extends Foldable>(now: () => Seconds, cost: () => number): AlertFolding<Item> {
  const folds = new Map<string, Fold<Item>>();
  /** By fold: when its free messages of the last day were sent. */
  const sentFreeAt = new Map<string, Seconds[]>();
  const budgetOf = (priority: Priority) =>
    createTokenBuckets(now, () => ({ rate: LIMITS[priority].budget / DAY, size: LIMITS[priority].budget }));
  const budgets = { high: budgetOf("high"), normal: budgetOf("normal"), low: budgetOf("low") };

  /** Pays for a message, if there is room. A fold's free messages are used before the budget. */
  function pay(key: string, alert: Item): boolean {
    const sentFree = (sentFreeAt.get(key) ?? []).filter((at) => now() - at < DAY);
    if (sentFree.length < freeMessages(alert)) {
      sentFreeAt.set(key, [...sentFree, now()]);
      return true;
    }
    const { priority } = alert;
    if (budgets[priority].balance(priority) < cost()) return false;
    budgets[priority].spend(priority, cost());
    return true;
  }

  return {
    add(alert) {
      const key = `${alert.cause} ${alert.subject} ${alert.priority}`;
      const wait = LIMITS[alert.priority].firstWait;
      const known = folds.get(key);
      const isOpen = known && (known.waiting || now() < known.dueAt);
      const fold: Fold<Item> = isOpen ? known : { wordingsSent: new Set(), wait, dueAt: now() + wait };
      folds.set(key, fold);

      const wording = wordingOf(alert.reason);
      const isNews = !fold.wordingsSent.has(wording) && fold.wordingsSent.size < MAX_WORDINGS;
      if (isNews && pay(key, alert)) {
        fold.wordingsSent.add(wording);
        return { alert };
      }
      const { count = 0, first = alert } = fold.waiting?.folded ?? {};
      fold.waiting = { alert, folded: { count: count + 1, first } };
      return undefined;
    },

    takeDue() {
      const due: AlertMessage<Item>[] = [];
      for (const [key, fold] of folds) {
        if (now() < fold.dueAt) continue;
        const { waiting, wordingsSent } = fold;
        if (!waiting) folds.delete(key);
        else if (pay(key, waiting.alert)) {
          due.push(waiting);
          const wait = Math.min(2 * fold.wait, LIMITS[waiting.alert.priority].longestWait);
          // The fold goes to the back of the line, so that it cannot take all of a budget as that refills.
          folds.delete(key);
          folds.set(key, { wordingsSent, wait, dueAt: now() + wait });
        }
      }
      return due;
    },
  };
}
