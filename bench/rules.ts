// What a budget, a group and a house-wide rule add to a decision.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { formatLocalTime, localTime } from "../core/base/calendar.ts";
import { DAY, HOUR } from "../core/base/time.ts";
import { FULL_POLICY, UNLOCK } from "../services/tools/demo/scenarios.ts";
import { compared, type Figure, flood, interleave, percentile, repeat } from "./measure.ts";
import { admitPorter, type ConfigFile, makeHome, stop, up, withoutAdapter } from "./rig.ts";

/** How many earlier commands the budget still counts. */
const SPENT = 100;

const WITH_RULES = { ...FULL_POLICY, action: "unlock(doors)", budget: [{ count: SPENT + 1, per_sec: DAY }] };

/** Adds a rule that reads the clock and a fact for every command, and holds none while the benchmark runs. */
function addHouseRule(config: ConfigFile): void {
  const timeIn = (hours: number) => formatLocalTime(localTime(Date.now() / 1000 + hours * HOUR, "UTC")).slice(4);
  const later = { field: "state.clock", op: "within_hours", hours: [`${timeIn(6)}-${timeIn(12)}`] };
  const lockdown = { field: "state.deny_mode", op: "eq", value: "lockdown" };
  config.adapters.annexe = { devices: { annexe_door: { kind: "lock", driver: "simulated" } } };
  Object.assign(config, {
    timezone: "UTC",
    groups: { doors: ["front_door", "annexe_door"] },
    rules: [{ id: "night", actions: ["unlock(doors)"], approval: { when: [later] }, deny: [lockdown] }],
  });
}

/** Starts a home in which `SPENT` unlocks have been carried out. Its adapter then stays away, so no more is spent. */
async function usedHome(dir: string, policy: object, change?: (config: ConfigFile) => void) {
  const home = makeHome(dir, change);
  const first = await up(home);
  const { porter, stopReporting } = await admitPorter(home, policy);
  await repeat(SPENT, async () => assert.equal((await porter.command(UNLOCK)).outcome, "confirmed"));
  stopReporting();
  await stop(first);

  const config = JSON.parse(readFileSync(home.config, "utf8"));
  withoutAdapter(config);
  writeFileSync(home.config, JSON.stringify(config));
  await up(home);
  return admitPorter(home, policy);
}

export async function rules(dir: string): Promise<Figure[]> {
  const homes = [await usedHome(dir, WITH_RULES, addHouseRule), await usedHome(dir, FULL_POLICY)];
  for (const { send } of homes) await flood(5000, send);
  const [ruled = [], plain = []] = await interleave(
    20,
    homes.map(
      ({ send }) =>
        () =>
          repeat(250, send),
    ),
  );
  return [50, 95].map((p) => {
    const beside = { name: "a plain policy", value: percentile(plain, p / 100) };
    const measure = `send with a budget, a group and a rule, p${p}`;
    return compared(measure, "ms", percentile(ruled, p / 100), beside, { most: 1.25 });
  });
}
