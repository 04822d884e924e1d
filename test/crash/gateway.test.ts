import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../client/index.ts";
import { homeAt } from "../../services/home/layout.ts";
import { serverPids } from "../support/broker.ts";
import { up } from "../support/cli.ts";
import { configWith, devices } from "../support/config.ts";
import { folder, movesIn } from "../support/files.ts";
import { arm, DIE_AT_STEP, DOOR_DEVICES, DOOR_POLICIES, DOORS, expectNoDoorMovedTwice, stepOfRun } from "./doors.ts";

test("killing the gateway before any step never moves a door twice and loses no answered decision", {
  timeout: 170_000,
}, async () => {
  const home = homeAt(folder({ "skillguard.yaml": configWith(devices(DOOR_DEVICES)) }));
  const asOwner = () => connect({ credential: home.credential("owner"), reconnect: false });
  const tried = [];
  const answered = [];

  for (const door of DOORS) {
    const gateway = await up(home.dir, { node: DIE_AT_STEP, env: { DIE_AT: stepOfRun(tried.push(door)) } });
    const owner = await asOwner();
    if (tried.length === 1)
      await owner.call("skill.add", { name: "doors", policy: JSON.stringify(DOOR_POLICIES), confirm: true });
    await arm(gateway);

    const run = async () => {
      await owner.command(`unlock(${door})`, { id: door, wait: false });
      answered.push(door);
      return owner.call("task.get", { id: door, wait_sec: 20 });
    };
    const finished = await run().catch(() => undefined);
    gateway.child.kill("SIGKILL");
    await owner.close();
    await expect.poll(() => serverPids(home.dir)).toEqual([]);
    if (finished) break;
  }

  await up(home.dir);
  const owner = await asOwner();
  onTestFinished(owner.close);
  const decided = await owner.call("audit.list", { kind: "decision" });
  expect(decided.map(({ id }) => id)).toEqual(expect.arrayContaining(answered));

  const stories = await expectNoDoorMovedTwice(owner, tried, () => movesIn(home.dir));
  expect(tried.length).toBeLessThan(DOORS.length);
  expect([...stories].sort()).toEqual(["confirmed, moved", "expired, still", "unknown, moved", "unknown, still"]);
});
