import { expect, test } from "vitest";
import { zigbeeDevice, zigbeeLock, zigbeePlug } from "../fakes/mqtt-devices.ts";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { UNLOCK } from "../support/config.ts";
import { startBroker } from "../support/mqtt.ts";

const LOCK = "lock(front_door)";
const door = (more = {}) => ({ devices: { front_door: real({ driver: "zigbee2mqtt", name: "Front door", ...more }) } });
const lamp = (more = {}) => ({ devices: { lamp: real({ driver: "zigbee2mqtt", name: "lamp", ...more }) } });

async function lockThat(onSet, more = {}) {
  const broker = await startBroker();
  const lock = await zigbeeDevice(broker, "Front door", { state: "LOCK", lock_state: "locked", battery: 90 }, onSet);
  const home = await startMqttHome(broker, door(more));
  await home.reaches("front_door", "locked");
  return { lock, home };
}

test("a lock is commanded once, unretained, and confirmed by its own report, also when it was there already", async () => {
  const broker = await startBroker();
  await zigbeeLock(broker, "Front door");
  const home = await startMqttHome(broker, door());
  for (const action of [UNLOCK, LOCK, LOCK]) expect(await home.outcomeOf(action)).toBe("confirmed");
  expect(home.peer.heard(/set$/)).toEqual(
    ["UNLOCK", "LOCK", "LOCK"].map((state) => `zigbee2mqtt/Front door/set {"state":"${state}"}`),
  );

  expect((await home.command("owner", "unlatch(front_door)")).failed).toMatchObject([{ id: "action" }]);

  const latecomer = await broker.peer();
  await home.settle();
  expect(latecomer.heard(/set$/)).toEqual([]);
  expect(await home.alerts()).toEqual([]);
});

test("a half-thrown bolt is a failure and an alert, though its state reads UNLOCK", async () => {
  const { home } = await lockThat((_, lock) => lock.publish({ state: "UNLOCK", lock_state: "not_fully_locked" }));
  expect(await home.command("owner", UNLOCK)).toMatchObject({ outcome: "failed", reason: "front_door is jammed" });
  expect(await home.alerts()).toEqual(["failed front_door"]);
});

test("a lock that moves in silence is asked, and its answer confirms", async () => {
  const { home } = await lockThat((_, lock) => (lock.truth = { lock_state: "unlocked" }), { confirm_within: "2s" });
  expect(await home.outcomeOf(UNLOCK)).toBe("confirmed");
});

test.each([
  ["a battery report", (lock) => lock.publish({ battery: 89 })],
  ["a replay for Home Assistant", (lock) => lock.peer.say("homeassistant/status", "online").then(() => lock.publish())],
])("%s that repeats the cached state confirms nothing", async (_, repeat) => {
  const { home, lock } = await lockThat((_, lock) => repeat(lock), { confirm_within: "500ms" });
  lock.answers = false;
  expect(await home.outcomeOf(LOCK)).toBe("unknown");
});

test.each(["bridge/state", "Front door/availability"])(
  "while %s says offline, a command fails unsent",
  async (topic) => {
    const { home } = await lockThat(({ state }, lock) => lock.publish({ state, lock_state: "unlocked" }));
    await home.peer.say(`zigbee2mqtt/${topic}`, { state: "offline" }, true);
    await home.reaches("front_door", "offline");
    expect(await home.command("owner", UNLOCK)).toMatchObject({
      outcome: "failed",
      reason: expect.stringContaining(topic),
    });

    await home.peer.say(`zigbee2mqtt/${topic}`, "online", true);
    await home.reaches("front_door", "locked");
    expect(home.peer.heard(/set$/)).toEqual([]);
  },
);

test.each([
  ["ON", "confirmed"],
  ["OFF", "unknown"],
])("a switch whose bridge is optimistic is asked, and if it answers %s the outcome is %s", async (truth, outcome) => {
  const broker = await startBroker();
  const plug = await zigbeeDevice(broker, "lamp", { state: "OFF" }, ({ state }, plug) => {
    plug.truth = { state: truth };
    return plug.publish({ state });
  });
  await plug.peer.say("zigbee2mqtt/bridge/info", { config: { devices: { "0x1": { friendly_name: "lamp" } } } }, true);
  const home = await startMqttHome(broker, lamp({ confirm_within: "1s" }));
  await home.reaches("lamp", "off");
  expect(await home.outcomeOf("on(lamp)")).toBe(outcome);
});

test("a pulse asks for the switch's own timer, and is ended by ours as well", async () => {
  const broker = await startBroker();
  await zigbeeDevice(broker, "lamp", { state_l2: "OFF" }, ({ state_l2 }, plug) => plug.publish({ state_l2 }));
  const home = await startMqttHome(broker, lamp({ property: "state_l2" }));
  expect(await home.outcomeOf("pulse(lamp)", { seconds: 0.3 })).toBe("confirmed");
  await expect
    .poll(() => home.peer.heard(/set$/))
    .toEqual(['zigbee2mqtt/lamp/set {"state_l2":"ON","on_time":1}', 'zigbee2mqtt/lamp/set {"state_l2":"OFF"}']);
});

test("a movement that no command caused is an alert", async () => {
  const { home, lock } = await lockThat();
  await lock.publish({ state: "UNLOCK", lock_state: "unlocked" });
  await expect.poll(home.alerts).toEqual(["unexpected_move front_door"]);
});

test("a max_on that is too long for on_time is left to the adapter, and a timed command's first report confirms it", async () => {
  const broker = await startBroker();
  const plug = await zigbeePlug(broker, "lamp");
  const home = await startMqttHome(broker, lamp({ max_on: "2h", confirm_within: "2s" }));
  for (const action of ["on(lamp)", "off(lamp)"]) expect(await home.outcomeOf(action)).toBe("confirmed");
  await home.settle();
  plug.answers = false;
  expect(await home.outcomeOf("pulse(lamp)", { seconds: 6553 })).toBe("confirmed");
  expect(home.peer.heard(/set$/).filter((command) => command.includes("ON"))).toEqual([
    'zigbee2mqtt/lamp/set {"state":"ON"}',
    'zigbee2mqtt/lamp/set {"state":"ON","on_time":6553}',
  ]);
});

test("a Tuya switch's echo of a timed command confirms nothing", async () => {
  const broker = await startBroker();
  const plug = await zigbeeDevice(broker, "lamp", { state: "OFF" }, ({ state }) => plug.publish({ state }));
  plug.truth = { state: "OFF" };
  await plug.peer.say("zigbee2mqtt/bridge/info", { config: {} }, true);
  await plug.peer.say("zigbee2mqtt/bridge/devices", [{ friendly_name: "lamp", model_id: "TS0601" }], true);
  const home = await startMqttHome(broker, lamp({ confirm_within: "300ms" }));
  expect(await home.outcomeOf("pulse(lamp)", { seconds: 30 })).toBe("unknown");
});

test("a switch that refuses on_time is said to need on_time: false, and then comes on", async () => {
  const broker = await startBroker();
  await zigbeePlug(broker, "lamp", { refusesOnTime: true });
  const home = await startMqttHome(broker, lamp({ confirm_within: "300ms" }));
  await home.reaches("lamp", "off");
  expect((await home.command("owner", "pulse(lamp)", { args: { seconds: 30 } })).reason).toContain("on_time: false");
  await home.reload({ adapters: { house: lamp({ on_time: false, confirm_within: "5s" }) } });
  await home.pass(10);
  expect(await home.outcomeOf("pulse(lamp)", { seconds: 30 })).toBe("confirmed");
});

test("a bridge with output: attribute is named, from its answers or its settings, and its old JSON does not stand", async () => {
  const broker = await startBroker();
  const home = await startMqttHome(broker, lamp({ confirm_within: "500ms" }));
  home.peer.on("zigbee2mqtt/lamp/set", () => home.peer.say("zigbee2mqtt/lamp/state", "ON"));
  const { reason } = await home.command("owner", "on(lamp)");
  expect(reason).toContain("set its advanced.output to attribute_and_json");
  expect(reason).not.toContain("topic or name");

  await home.peer.say("zigbee2mqtt/lamp", { state: "OFF" }, true);
  await home.reaches("lamp", "off");
  await home.peer.say("zigbee2mqtt/bridge/info", { config: { advanced: { output: "attribute" } } }, true);
  await home.reaches("lamp", "unknown");
});
