import { join } from "node:path";
import { expect } from "vitest";
import { simulated } from "../support/config.ts";
import { ROOT } from "../support/files.ts";

export const DIE_AT_STEP = ["--require", join(ROOT, "test/crash/die-at-step.cjs")];

/** A door for each step at which to die, so that one crash's leftovers cannot delay or hide in the next. */
export const DOORS = Array.from({ length: 24 }, (_, index) => `door${index + 1}`);

export const DOOR_DEVICES = Object.fromEntries(DOORS.map((door) => [door, simulated("lock")]));

export const DOOR_POLICIES = {
  policies: DOORS.flatMap((door) =>
    ["unlock", "lock"].map((verb) => ({ action: `${verb}(${door})`, lease: "required", owner_override: true })),
  ),
};

/**
 * The step at which to die in each run, counted from 1. Heartbeats shift the steps' numbers from run to run, so counting
 * can skip the one step between a grant and the device write. The first run therefore names that step.
 */
export const stepOfRun = (run) => (run === 1 ? "device" : run - 1);

export async function arm(victim) {
  victim.child.kill("SIGUSR2");
  await victim.says("armed");
}

/** Sends each unlock again, waits until its inbox is drained, and holds the doors' own log against the audit trail. */
export async function expectNoDoorMovedTwice(owner, doors, moves) {
  await Promise.all(
    doors.map(async (door) => {
      await owner.command(`unlock(${door})`, { id: door });
      expect((await owner.command(`lock(${door})`)).outcome).toBe("confirmed");
    }),
  );
  const stories = new Set();
  for (const door of doors) {
    const rows = await owner.call("audit.list", { task_id: door });
    const granted = rows.filter((row) => row.granted).length;
    const moved = moves().filter((action) => action === `unlock(${door})`).length;
    const outcomes = rows.filter(({ kind }) => kind === "outcome").map(({ outcome }) => outcome);
    expect(granted).toBeLessThanOrEqual(1);
    expect(moved).toBeLessThanOrEqual(granted);
    expect(outcomes).toHaveLength(1);
    stories.add(`${outcomes[0]}, ${moved ? "moved" : "still"}`);
  }
  expect(await owner.call("audit.verify")).toMatchObject({ ok: true, lost: [] });
  return stories;
}
