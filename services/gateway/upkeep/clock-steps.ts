import type { Instant, Seconds } from "../../../core/base/time.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Facts } from "../authority/facts.ts";
import type { Leases } from "../authority/leases.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { SafetyTimers } from "../devices/safety-timers.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { StateMachines } from "../skills/state-machines.ts";

/** A time service slews by far less than this between two looks. */
const STEP: Seconds = 1;

interface Parts {
  facts: Facts;
  leases: Leases;
  outcomes: Outcomes;
  safety: SafetyTimers;
  machines: StateMachines;
}

/** What happens to everything that was timed when time breaks: at a restart, and when the clock steps. */
export function createClockSteps(
  { store, journal, clock }: GatewayContext,
  { facts, leases, outcomes, safety, machines }: Parts,
) {
  const offsetNow = () => clock.now() - clock.monotonic();
  let offset = offsetNow();
  let startedAt = clock.now();
  let leapt: Seconds = 0;

  function shiftTimers(by: Seconds): void {
    if (by !== 0) journal.record({ kind: "clock_stepped", actor: GATEWAY, seconds: by });
    if (by < 0) leases.backdate(-by);
    for (const [action, at] of store.lastClaims.all()) store.lastClaims.put(action, Math.min(at + by, clock.now()));
    safety.adjust(by);
    machines.adjust(by);
  }

  return {
    /** `lastRecord` is the time of the last audit row of the run before. */
    resume(lastRecord: Instant): void {
      const wentBack = clock.synchronised() && clock.now() < lastRecord - STEP;
      journal.writeUrgently("synced", () => {
        shiftTimers(wentBack ? clock.now() - lastRecord : 0);
        for (const task of store.tasks.dueBy(Infinity)) outcomes.abandon(task, "the gateway restarted");
      });
    },

    /** Runs before every request, so that no decision reads an age across a step. */
    check(): void {
      const step = offsetNow() - offset;
      if (Math.abs(step) > STEP) {
        facts.forgetAges();
        journal.writeUrgently("synced", () => {
          shiftTimers(step);
          if (step > 0) for (const records of [store.messages, store.tasks]) records.redate(startedAt, step);
          for (const task of store.tasks.dueBy(Infinity)) {
            const shifted = { ...task, created_at: task.created_at + step, due_at: task.due_at + step };
            if (task.state === "working") store.tasks.put(shifted);
            else outcomes.abandon(shifted, "the gateway's clock stepped");
          }
        });
        startedAt += step;
        leapt = Math.max(0, leapt + step);
      }
      offset += step;
    },

    /** The time, less any leap forward in this run. A wrong clock must not be able to make us forget. */
    cautiousNow: (): Instant => (clock.synchronised() ? clock.now() - leapt : -Infinity),
  };
}
