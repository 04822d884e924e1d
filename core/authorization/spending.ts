// What the gateway remembers of one action's past, for its budgets and its `max_change`.
// Each function returns the record that follows an event. budgets.ts judges a command against that record.
import type { JsonObject } from "../base/json.ts";
import type { Instant, Seconds } from "../base/time.ts";
import type { Limits } from "../policy/budget.ts";

/**
 * Above this many entries, a list merges entries that fall in the same hundredth of a window. A merged entry takes the
 * later date, so it may count a little too long and never too briefly.
 */
const EXACT_ENTRIES = 100;

interface Dated {
  at: Instant;
  /** The date that a synchronised clock gave the entry. It is kept only while `at` is on an unsynchronised clock. */
  synchronised_at?: Instant;
}

/** One claim, or several that were merged. `amounts` has the sum of each numeric argument. */
export interface Use extends Dated {
  count: number;
  amounts: Record<string, number>;
}

/** The range of values that an argument had until `at`. */
export interface PastValues extends Dated {
  arg: string;
  low: number;
  high: number;
}

/** Both lists are oldest first. */
export interface Spending {
  uses: Use[];
  past: PastValues[];
  /** By argument: the values that may be in force now. There are several while a command is unconfirmed. */
  current: Record<string, number[]>;
  /** The dates are on a clock that has not synchronised, so they cannot be compared with the clock of a later boot. */
  unsynchronised?: true;
}

export const NOTHING_SPENT: Spending = { uses: [], past: [], current: {} };

/** The values that an argument may have now. The list is empty if no value is known. */
export const currentValues = ({ current }: Spending, arg: string) =>
  (Object.hasOwn(current, arg) && current[arg]) || [];

const numbersIn = (args: JsonObject) =>
  Object.entries(args).filter((entry): entry is [string, number] => Number.isFinite(entry[1]));

/** Spends a claim from the policy's budgets. A negative amount counts by its size, so that nothing is ever refunded. */
export function withUse(spending: Spending, { budget }: Limits, args: JsonObject, now: Instant): Spending {
  if (!budget) return spending;
  const amounts = Object.fromEntries(numbersIn(args).map(([arg, amount]) => [arg, Math.abs(amount)]));
  const windows = budget.map(({ per_sec }) => per_sec);
  return { ...spending, uses: compact([...spending.uses, { at: now, count: 1, amounts }], windows, now, mergeUses) };
}

/** Notes the values of a claimed command. Until the command is confirmed, the older values may be in force too. */
export function withValuesClaimed(spending: Spending, args: JsonObject): Spending {
  const claimed = numbersIn(args).map(([arg, value]) => {
    const older = currentValues(spending, arg);
    return [arg, [...(older.length > 2 ? [Math.min(...older), Math.max(...older)] : older), value]];
  });
  return { ...spending, current: { ...spending.current, ...Object.fromEntries(claimed) } };
}

/** Notes the values that a device is known to have: it reported them, or it confirmed a command that set them. */
export function withValuesKnown(spending: Spending, limits: Limits, values: JsonObject, now: Instant): Spending {
  return numbersIn(values).reduce((before, [arg, value]) => withCurrent(before, limits, arg, [value], now), spending);
}

/** Notes that the last claimed command failed. Its values are no longer in force, but they may have been for a moment. */
export function withValuesFailed(spending: Spending, limits: Limits, args: JsonObject, now: Instant): Spending {
  return numbersIn(args).reduce((before, [arg, value]) => {
    const values = currentValues(before, arg);
    return values.length > 1 && values.at(-1) === value
      ? withCurrent(before, limits, arg, values.slice(0, -1), now)
      : before;
  }, spending);
}

/** Replaces an argument's current values. If `max_change` limits that argument, the replaced values join the past. */
function withCurrent(
  spending: Spending,
  { max_change }: Limits,
  arg: string,
  values: number[],
  now: Instant,
): Spending {
  const current = { ...spending.current, [arg]: values };
  const ended = currentValues(spending, arg).filter((value) => !values.includes(value));
  if (ended.length === 0 || max_change?.arg !== arg) return { ...spending, current };

  const latest = { at: now, arg, low: Math.min(...ended), high: Math.max(...ended) };
  const past = [...spending.past.filter((entry) => entry.arg === arg), latest];
  return { ...spending, current, past: compact(past, [max_change.per_sec], now, mergePastValues) };
}

/** Moves every date with a step of the clock, so that the step changes no entry's age. */
export function shiftedBy(spending: Spending, by: Seconds, now: Instant): Spending {
  return mapDates(spending, ({ at, synchronised_at }) => ({ at: Math.min(at + by, now), synchronised_at }));
}

/** Marks the dates as being on an unsynchronised clock, and keeps aside the dates that a synchronised clock gave. */
export function onUnsynchronisedClock(spending: Spending): Spending {
  if (spending.unsynchronised) return spending;
  return { ...mapDates(spending, ({ at }) => ({ at, synchronised_at: at })), unsynchronised: true };
}

/** Gives back the dates that were kept aside. The time for which the machine was off counts from then on. */
export function onSynchronisedClock(spending: Spending): Spending {
  const { unsynchronised: _, ...restored } = mapDates(spending, ({ at, synchronised_at = at }) => ({
    at: Math.min(at, synchronised_at),
  }));
  return restored;
}

function mapDates(spending: Spending, change: (entry: Dated) => Dated): Spending {
  const changed = <Entry extends Dated>(entry: Entry) => ({ ...entry, synchronised_at: undefined, ...change(entry) });
  return { ...spending, uses: spending.uses.map(changed), past: spending.past.map(changed) };
}

/** Drops the entries that no window counts, and merges neighbours if the list is long. */
function compact<Entry extends Dated>(
  entries: Entry[],
  windows: Seconds[],
  now: Instant,
  merge: (earlier: Entry, later: Entry) => Entry,
): Entry[] {
  const shortestWindowOf = ({ at }: Entry) => Math.min(...windows.filter((window) => now - at < window));
  const counted = entries.filter((entry) => shortestWindowOf(entry) < Infinity);
  if (counted.length <= EXACT_ENTRIES) return counted;

  const slots = new Map<string, Entry>();
  for (const entry of counted) {
    const window = shortestWindowOf(entry);
    const slot = `${window} ${Math.floor((entry.at / window) * EXACT_ENTRIES)}`;
    const earlier = slots.get(slot);
    slots.set(slot, earlier ? merge(earlier, entry) : entry);
  }
  return [...slots.values()];
}

function mergeUses(earlier: Use, later: Use): Use {
  const amounts = new Map(Object.entries(earlier.amounts));
  for (const [arg, amount] of Object.entries(later.amounts)) amounts.set(arg, amount + (amounts.get(arg) ?? 0));
  return { ...later, count: earlier.count + later.count, amounts: Object.fromEntries(amounts) };
}

function mergePastValues(earlier: PastValues, later: PastValues): PastValues {
  return { ...later, low: Math.min(earlier.low, later.low), high: Math.max(earlier.high, later.high) };
}

/** A command of the past that was claimed and confirmed. `isOverride` means that an owner's override let it through. */
export interface EarlierCommand {
  at: Instant;
  args: JsonObject;
  isOverride?: boolean;
}

/** The record that some confirmed commands leave, for tools that have no store. Their arguments include the defaults. */
export function spendingAfter(limits: Limits, commands: EarlierCommand[]): Spending {
  return commands
    .toSorted((a, b) => a.at - b.at)
    .reduce((before, { at, args, isOverride }) => {
      const spent = isOverride ? before : withUse(before, limits, args, at);
      return withValuesKnown(spent, limits, args, at);
    }, NOTHING_SPENT);
}
