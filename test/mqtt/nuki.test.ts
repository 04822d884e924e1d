import { expect, test } from "vitest";
import { nukiLock } from "../fakes/mqtt-devices.ts";
import { runAdapter } from "../support/cli.ts";
import { UNLOCK } from "../support/config.ts";
import { idsOf } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";
import { real, startMqttSite } from "../support/site.ts";

const ID = "2BB28570";
const UNLATCH = "unlatch(front_door)";

async function nukiSite(settings = {}, section = {}) {
  const broker = await startBroker();
  const lock = await nukiLock(broker, ID);
  const site = await startMqttSite(broker, {
    ...section,
    devices: { front_door: real({ driver: "nuki", id: ID, ...settings }) },
  });
  return { lock, site };
}

test("each verb is its lockAction, and the latch's return is no surprise", async () => {
  const { lock, site } = await nukiSite();
  for (const action of [UNLOCK, UNLATCH]) expect(await site.outcomeOf(action)).toBe("confirmed");
  await site.reaches("front_door", "unlocked");
  expect(await site.outcomeOf("lock(front_door)")).toBe("confirmed");
  expect(lock.actions).toEqual([1, 3, 2]);
  expect(await site.alerts()).toEqual([]);
});

test("a blocked motor and an error code are failures, and a code of success alone is unknown", async () => {
  const { lock, site } = await nukiSite({ confirm_within: "1s" });
  lock.paths = { 1: [2, 254] };
  expect((await site.command("owner", UNLOCK)).reason).toBe("front_door is jammed");

  let code = 69;
  site.peer.on(`nuki/${ID}/lockAction`, () => lock.say("commandResponse", code));
  expect(await site.command("owner", "lock(front_door)")).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("69"),
  });
  code = 0;
  expect(await site.outcomeOf("lock(front_door)")).toBe("unknown");
});

test("field case 7: a lost reply, a crash, a redelivery and a retry unlatch the door once", async () => {
  const { lock, site } = await nukiSite({}, { remote: true });
  lock.paths = {};
  await site.welcome({ scope: [UNLATCH] });
  const first = await runAdapter(site);
  await site.command("porter", UNLATCH, { id: "r-41", wait: false });
  await expect.poll(() => lock.actions).toEqual([3]);
  first.child.kill("SIGKILL");
  expect(idsOf(await site.command("porter", UNLATCH, { id: "r-42" }))).toEqual(["cooldown"]);

  await site.startAdapter();
  await site.pass(21);
  expect((await site.command("porter", UNLATCH, { id: "r-41" })).outcome).toBe("unknown");
  await lock.say("state", 3);
  await expect.poll(() => site.ended("r-41")).toMatchObject({ outcome: "unknown", late_report: "unlocked" });

  // This waits in the inbox behind the redelivered unlatch.
  lock.paths = { 2: [4, 1] };
  expect(await site.outcomeOf("lock(front_door)")).toBe("confirmed");
  expect(lock.actions).toEqual([3, 2]);
});

test.each([
  ["closed", 2, []],
  ["open", 3, ["safety_waiting front_door"]],
  ["in doubt", 4, ["safety_waiting front_door"]],
])("field case 11: a relock outlives a restart and its lease, with the door %s", async (_, door, alerts) => {
  const { lock, site } = await nukiSite({ relock_after: "60s" });
  await lock.say("doorsensorState", 2);
  await site.welcome({ duration_sec: 40 });
  await site.command("porter", UNLOCK);
  await site.restart(async () => {
    await lock.say("doorsensorState", door);
    site.clock.advance(90);
  });
  if (door !== 2) {
    await expect.poll(site.alerts).toEqual(alerts);
    expect(lock.actions).toEqual([1]);
    await lock.say("doorsensorState", 2);
  }

  await site.reaches("front_door", "locked");
  await site.pass(100);
  await site.outcomeOf(UNLATCH);
  expect(lock.actions).toEqual([1, 2, 3]);
  expect(await site.alerts()).toEqual(alerts);
});

test("a door that is locked by hand is not relocked", async () => {
  const { lock, site } = await nukiSite({ relock_after: "20s" });
  await site.outcomeOf(UNLOCK);
  await lock.say("state", 1);
  await site.reaches("front_door", "locked");
  await lock.say("state", 3);
  await site.reaches("front_door", "unlocked");
  await site.pass(30);
  await site.outcomeOf(UNLATCH);
  expect(lock.actions).toEqual([1, 3]);
});

test("an error code leaves the last reported state standing, and confirms nothing", async () => {
  const { lock, site } = await nukiSite();
  lock.paths = { 1: [2, 254] };
  await site.outcomeOf(UNLOCK);
  await lock.say("commandResponse", 66);
  await site.settle();
  expect(await site.deviceState("front_door")).toBe("jammed");

  await lock.say("state", 1);
  await site.reaches("front_door", "locked");
  site.peer.on(`nuki/${ID}/lockAction`, () => lock.say("commandResponse", 69));
  expect(await site.outcomeOf("lock(front_door)")).toBe("failed");
  await site.settle();
  expect(await site.deviceState("front_door")).toBe("locked");
});

test("a door sensor that stops making sense holds up a relock", async () => {
  const { lock, site } = await nukiSite({ relock_after: "20s" });
  await site.outcomeOf(UNLOCK);
  for (const door of [2, "None"]) await lock.say("doorsensorState", door);
  await site.settle();
  await site.pass(20);
  await expect.poll(site.alerts).toEqual(["safety_waiting front_door"]);
  expect(lock.actions).toEqual([1]);
});
