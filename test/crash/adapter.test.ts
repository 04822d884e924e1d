import { join } from "node:path";
import { expect, test } from "vitest";
import { launch } from "../support/cli.ts";
import { ROOT } from "../support/files.ts";
import { startHome } from "../support/home.ts";
import { arm, DIE_AT_STEP, DOOR_DEVICES, DOOR_POLICIES, DOORS, expectNoDoorMovedTwice, stepOfRun } from "./doors.ts";

test("killing the adapter before any step never moves a door twice", { timeout: 120_000 }, async () => {
  const home = await startHome({ adapters: { house: { remote: true, devices: DOOR_DEVICES } } }, { skills: [] });
  await home.install(DOOR_POLICIES);
  const tried = [];

  for (const door of DOORS) {
    const script = [join(ROOT, "test/crash/adapter-process.mjs"), home.paths.dir, door];
    const adapter = launch([...DIE_AT_STEP, ...script], { env: { DIE_AT: stepOfRun(tried.push(door)) } });
    await adapter.says("ready");
    await arm(adapter);
    await home.command("owner", `unlock(${door})`, { id: door, wait: false });
    await adapter.ended;
    if ((await home.call("owner", "task.get", { id: door })).outcome === "confirmed") break;
  }

  home.clock.advance(25);
  await home.startAdapter();
  const stories = await expectNoDoorMovedTwice(await home.as("owner"), tried, home.moves);
  expect([...stories]).toEqual(expect.arrayContaining(["confirmed, moved", "unknown, moved", "unknown, still"]));
});
