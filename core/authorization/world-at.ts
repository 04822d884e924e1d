// The world as an owner's dry run imagines it at another time.
import { isObject, type JsonObject } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import type { WorldSnapshot } from "./world.ts";

/**
 * Moves the clock to `time`, and leaves the rest as it is now. Hours, leases, cooldowns and budgets follow the clock.
 * Each report of a fact keeps its present age. Otherwise every fact would be stale, and no rule for next week could be tried.
 */
export function worldAt(world: WorldSnapshot, time: Instant): WorldSnapshot {
  const shift = time - world.now;

  function keepingAge<Report extends { observed_at?: unknown }>(report: Report): Report {
    return typeof report.observed_at === "number" ? { ...report, observed_at: report.observed_at + shift } : report;
  }

  return {
    ...world,
    now: time,
    clockSynchronised: true,
    fact(name) {
      const observation = world.fact(name);
      return observation && keepingAge(observation);
    },
    reports(fact): JsonObject {
      const bySource = Object.entries(world.reports(fact));
      return Object.fromEntries(
        bySource.map(([source, report]) => [source, isObject(report) ? keepingAge(report) : report]),
      );
    },
    // At a time in the past, the commands since then had not run.
    lastClaimOf(action) {
      const at = world.lastClaimOf(action);
      return at !== undefined && at <= time ? at : undefined;
    },
    spendingOn(action) {
      const spending = world.spendingOn(action);
      return spending && { ...spending, uses: spending.uses.filter(({ at }) => at <= time) };
    },
  };
}
