import { expect, test } from "vitest";
import { nukiLock } from "../fakes/mqtt-devices.ts";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { runAdapter } from "../support/cli.ts";
import { UNLOCK } from "../support/config.ts";
import { idsOf } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";

const ID = "2BB28570";
const UNLATCH = "unlatch(front_door)";

async function nukiHome(settings = {}, section = {}) {
  const broker = await startBroker();
  const lock = await nukiLock(broker, ID);
  const home = await startMqttHome(broker, {
    ...section,
    devices: { front_door: real({ driver: "nuki", id: ID, ...settings }) },
  });
  return { lock, home };
}

test("each verb is its lockAction, and the latch's return raises no alert", async () => {
  const { lock, home } = await nukiHome();
  for (const action of [UNLOCK, UNLATCH]) expect(await home.outcomeOf(action)).toBe("confirmed");
  await home.reaches("front_door", "unlocked");
  expect(await home.outcomeOf("lock(front_door)")).toBe("confirmed");
  expect(lock.actions).toEqual([1, 3, 2]);
  expect(await home.alerts()).toEqual([]);
});

test("a blocked motor and an error code are failures, and a code of success alone is unknown", async () => {
  const { lock, home } = await nukiHome({ confirm_within: "1s" });
  lock.paths = { 1: [2, 254] };
  expect((await home.command("owner", UNLOCK)).reason).toBe("front_door is jammed");

  let code = 69;
  home.peer.on(`nuki/${ID}/lockAction`, () => lock.say("commandResponse", code));
  expect(await home.command("owner", "lock(front_door)")).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("69"),
  });
  code = 0;
  expect(await home.outcomeOf("lock(front_door)")).toBe("unknown");
});

test("field case 7: a lost reply, a crash, a redelivery and a retry unlatch the door once", async () => {
  const { lock, home } = await nukiHome({}, { remote: true });
  lock.paths = {};
  await home.welcome({ scope: [UNLATCH] });
  const first = await runAdapter(home);
  await home.command("porter", UNLATCH, { id: "r-41", wait: false });
  await expect.poll(() => lock.actions).toEqual([3]);
  first.child.kill("SIGKILL");
  expect(idsOf(await home.command("porter", UNLATCH, { id: "r-42" }))).toEqual(["cooldown"]);

  await home.startAdapter();
  await home.pass(21);
  expect((await home.command("porter", UNLATCH, { id: "r-41" })).outcome).toBe("unknown");
  await lock.say("state", 3);
  await expect.poll(() => home.ended("r-41")).toMatchObject({ outcome: "unknown", late_report: "unlocked" });

  // This waits in the inbox behind the redelivered unlatch.
  lock.paths = { 2: [4, 1] };
  expect(await home.outcomeOf("lock(front_door)")).toBe("confirmed");
  expect(lock.actions).toEqual([3, 2]);
});

test.each([
  ["closed", 2, []],
  ["open", 3, ["safety_waiting front_door"]],
  ["in doubt", 4, ["safety_waiting front_door"]],
])("field case 11: a relock outlives a restart and its lease, with the door %s", async (_, door, alerts) => {
  const { lock, home } = await nukiHome({ relock_after: "60s" });
  await lock.say("doorsensorState", 2);
  await home.welcome({ duration_sec: 40 });
  await home.command("porter", UNLOCK);
  await home.restart(async () => {
    await lock.say("doorsensorState", door);
    home.clock.advance(90);
  });
  if (door !== 2) {
    await expect.poll(home.alerts).toEqual(alerts);
    expect(lock.actions).toEqual([1]);
    await lock.say("doorsensorState", 2);
  }

  await home.reaches("front_door", "locked");
  await home.pass(100);
  await home.outcomeOf(UNLATCH);
  expect(lock.actions).toEqual([1, 2, 3]);
  expect(await home.alerts()).toEqual(alerts);
});

test("a door that is locked by hand is not relocked", async () => {
  const { lock, home } = await nukiHome({ relock_after: "20s" });
  await home.outcomeOf(UNLOCK);
  await lock.say("state", 1);
  await home.reaches("front_door", "locked");
  await lock.say("state", 3);
  await home.reaches("front_door", "unlocked");
  await home.pass(30);
  await home.outcomeOf(UNLATCH);
  expect(lock.actions).toEqual([1, 3]);
});

test("an error code leaves the last reported state standing, and confirms nothing", async () => {
  const { lock, home } = await nukiHome();
  lock.paths = { 1: [2, 254] };
  await home.outcomeOf(UNLOCK);
  await lock.say("commandResponse", 66);
  await home.settle();
  expect(await home.deviceState("front_door")).toBe("jammed");

  await lock.say("state", 1);
  await home.reaches("front_door", "locked");
  home.peer.on(`nuki/${ID}/lockAction`, () => lock.say("commandResponse", 69));
  expect(await home.outcomeOf("lock(front_door)")).toBe("failed");
  await home.settle();
  expect(await home.deviceState("front_door")).toBe("locked");
});

test("a door sensor that stops making sense holds up a relock", async () => {
  const { lock, home } = await nukiHome({ relock_after: "20s" });
  await home.outcomeOf(UNLOCK);
  for (const door of [2, "None"]) await lock.say("doorsensorState", door);
  await home.settle();
  await home.pass(20);
  await expect.poll(home.alerts).toEqual(["safety_waiting front_door"]);
  expect(lock.actions).toEqual([1]);
});
