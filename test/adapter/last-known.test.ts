import { expect, test } from "vitest";
import { nukiLock } from "../fakes/mqtt-devices.ts";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { ADAPTER_AWAY, simulated, UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";

test("a deny still heeds the last state of a device that is unknown or offline, and a guard does not", async () => {
  const home = await startHome(ADAPTER_AWAY, { skills: [] });
  const rule = (id) => [{ id, field: "state.devices.front_door", op: "eq", value: "unlocked" }];
  await home.install({ action: "on(lamp)", guards: rule("guard"), deny: rule("deny") });
  for (const [state, failed] of [
    ["unlocked", ["deny"]],
    ["unknown", ["guard", "deny"]],
    ["offline", ["guard", "deny"]],
    ["locked", ["guard"]],
    ["unknown", ["guard"]],
  ]) {
    await home.call("house", "device.report", { device: "front_door", state, live: false });
    expect(idsOf(await home.command("porter", "on(lamp)", { dryRun: true })), state).toEqual(failed);
  }
});

test("a guard that rules a state out is not passed by a device that was last in that state", async () => {
  const home = await startHome(ADAPTER_AWAY, { skills: [] });
  await home.install({
    action: "on(lamp)",
    guards: [{ id: "shut", field: "state.devices.front_door", op: "neq", value: "unlocked" }],
  });
  for (const [state, failed] of [
    ["unlocked", ["shut"]],
    ["unknown", ["shut"]],
    ["locked", []],
    ["offline", []],
  ]) {
    await home.call("house", "device.report", { device: "front_door", state, live: false });
    expect(idsOf(await home.command("porter", "on(lamp)", { dryRun: true })), state).toEqual(failed);
  }
});

test("a lock that says that it is turning, as it is locked by hand, is not relocked", async () => {
  const broker = await startBroker();
  const lock = await nukiLock(broker, "AB");
  const front_door = real({ driver: "nuki", id: "AB", relock_after: "20s" });
  const back_door = simulated("lock", { relock_after: "20s" });
  const site = await startMqttHome(broker, { devices: { front_door, back_door } });
  await site.install({ action: "unlock(back_door)", lease: "required", owner_override: true });
  for (const action of [UNLOCK, "unlock(back_door)"]) await site.outcomeOf(action);
  for (const state of [4, 1, 2, 3]) await lock.say("state", state);
  await site.settle();
  await site.pass(30);
  // Both relocks were due at the same tick.
  await site.reaches("back_door", "locked");
  await site.outcomeOf("unlatch(front_door)");
  expect(lock.actions).toEqual([1, 3]);
});

test.each(['{"fact":"presence","value":NaN}', '{"fact":"presence"}', '{"value":1e999,"fact":"presence"}'])(
  "after the malformed observation %s, the sender's last value passes no guard",
  async (body) => {
    const home = await startHome();
    await home.welcome();
    const { http_url, token } = home.credential("phone");
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    expect((await fetch(`${http_url}/v1/observe`, { method: "POST", headers, body })).status).toBe(400);
    expect(idsOf(await home.command("porter", UNLOCK, { dryRun: true }))).toEqual(["sensor"]);
  },
);
