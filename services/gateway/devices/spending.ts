// Stores what each action has spent of its budgets, and which values its arguments have had. The records belong to
// the action and not to its Skill, so that installing the Skill again resets nothing.
import { skipsLimits } from "../../../core/authorization/budgets.ts";
import {
  NOTHING_SPENT,
  onSynchronisedClock,
  onUnsynchronisedClock,
  type Spending,
  shiftedBy,
  withUse,
  withValuesClaimed,
  withValuesFailed,
  withValuesKnown,
} from "../../../core/authorization/spending.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { canonical } from "../../../core/base/json.ts";
import type { Instant, Seconds } from "../../../core/base/time.ts";
import { defaultArgsOf } from "../../../core/devices/default-args.ts";
import { verbsOf } from "../../../core/devices/verbs.ts";
import type { Command, DeviceTask, Outcome } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";

export interface SpendingRecords {
  of(action: string): Spending | undefined;
  /** Call it in the transaction that grants a claim. */
  onClaim(task: DeviceTask): void;
  /** Call it when the adapter says how a claimed command ended. No outcome refunds a budget. */
  onResult(task: DeviceTask, outcome: Outcome): void;
  /** Call it with the values that a device reports, so that `max_change` also counts a change made by hand. */
  onReport(device: string, values: Record<string, number> | undefined): void;
  /** Call it in a transaction at the start, with the time of the last run's last audit row. */
  resume(lastRowAt: Instant): void;
  /** Call it in the transaction that deals with a step of the clock. */
  onClockStep(by: Seconds): void;
  /** Call it when the clock has become synchronised, or has ceased to be. */
  onClockTrustChanged(): void;
}

export function createSpendingRecords(
  { store, journal, clock, config }: GatewayContext,
  world: () => Pick<WorldSnapshot, "policyFor">,
): SpendingRecords {
  /** By action. It spares each decision the parsing of a record. */
  const cache = new Map<string, Spending | undefined>();
  /** The actions whose last write is not known to have committed. Their records are not cached. */
  const uncommitted = new Set<string>();

  function of(action: string): Spending | undefined {
    if (uncommitted.has(action)) return store.spending.get(action);
    if (!cache.has(action)) cache.set(action, store.spending.get(action));
    return cache.get(action);
  }

  /** Writes nothing if nothing changes. The write is urgent, because a value that is lost could permit more. */
  function update(action: string, change: (before: Spending) => Spending): void {
    const before = of(action) ?? onThisClock(NOTHING_SPENT);
    const after = change(before);
    if (canonical(after) === canonical(before)) return;
    cache.delete(action);
    uncommitted.add(action);
    journal.writeUrgently("lazy", () => {
      store.spending.put(action, after);
      journal.afterCommit(() => uncommitted.delete(action));
    });
  }

  function updateAll(change: (before: Spending) => Spending): void {
    for (const action of store.spending.all().keys()) update(action, change);
  }

  /** Makes a record say which kind of clock its dates are on. */
  const onThisClock = (spending: Spending) =>
    clock.synchronised() ? onSynchronisedClock(spending) : onUnsynchronisedClock(spending);

  function policyOf(action: string) {
    const policy = world().policyFor(action);
    return typeof policy === "object" ? policy : { action, owner_override: false, max_change: undefined };
  }

  const argsOf = ({ action, args }: Command) => ({ ...defaultArgsOf(config().devices, action), ...args });

  return {
    of,

    onClaim({ command, safety }) {
      if (safety) return;
      const [policy, args] = [policyOf(command.action), argsOf(command)];
      const isFree = skipsLimits(policy, command.sender, config().owners);
      update(command.action, (before) =>
        withValuesClaimed(isFree ? before : withUse(before, policy, args, clock.now()), args),
      );
    },

    onResult({ command, safety }, outcome) {
      if (safety || outcome === "unknown") return;
      const note = outcome === "confirmed" ? withValuesKnown : withValuesFailed;
      update(command.action, (before) => note(before, policyOf(command.action), argsOf(command), clock.now()));
    },

    onReport(id, values) {
      const device = config().devices.get(id);
      if (!device || !values) return;
      for (const [verb, { args }] of verbsOf(device)) {
        const settings = Object.entries(values).filter(([name]) => args.has(name));
        if (settings.length === 0) continue;
        const policy = policyOf(`${verb}(${id})`);
        // On a full disk, writes wait in memory. A dimmer that nothing limits must not use up that room.
        if (!policy.max_change && store.hasBacklog()) continue;
        update(policy.action, (before) => withValuesKnown(before, policy, Object.fromEntries(settings), clock.now()));
      }
    },

    resume(lastRowAt) {
      const now = clock.now();
      updateAll((before) => {
        // The time between two runs counts only if a synchronised clock vouches for both ends of it.
        const isMeasured = clock.synchronised() && !before.unsynchronised && now >= lastRowAt;
        if (isMeasured) return shiftedBy(before, 0, now);
        const marked = clock.synchronised() ? before : onUnsynchronisedClock(before);
        return onThisClock(shiftedBy(marked, now - lastRowAt, now));
      });
    },

    onClockStep: (by) => updateAll((before) => shiftedBy(before, by, clock.now())),
    onClockTrustChanged: () => updateAll(onThisClock),
  };
}
