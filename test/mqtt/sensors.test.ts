import { expect, test } from "vitest";
import { startMqttHome } from "../support/adapter-home.ts";
import { startBroker } from "../support/mqtt.ts";

const PORCH = "zigbee2mqtt/hall/porch motion";
const porch = (more = {}) => ({
  fact: "presence",
  driver: "zigbee2mqtt",
  name: "hall/porch motion",
  property: "occupancy",
  ...more,
});

/** Each MQTT driver's sensor: its config, its messages for a reading, and its word for being online or not. */
const SENSORS = {
  zigbee2mqtt: [
    porch(),
    (on) => [PORCH, { occupancy: on }],
    (up) => [`${PORCH}/availability`, { state: up ? "online" : "offline" }],
  ],
  nuki: [
    { fact: "presence", driver: "nuki", id: "2bb28570" },
    (on) => ["nuki/2BB28570/doorsensorState", on ? 2 : 3],
    (up) => ["nuki/2BB28570/connected", up],
  ],
  mqtt: [
    { fact: "presence", driver: "mqtt", state_topic: "pir", availability: { topic: "pir/status" } },
    (on) => ["pir", on ? "ON" : "OFF"],
    (up) => ["pir/status", up ? "online" : "offline"],
  ],
};

test.each(Object.keys(SENSORS))("with %s, only a change that was watched is fresh", async (driver) => {
  const [sensor, reading, availability] = SENSORS[driver];
  const broker = await startBroker();
  await (await broker.peer()).say(...reading(true), true);
  const home = await startMqttHome(broker, { sensors: { porch: sensor } });
  const after = async (...messages) => {
    for (const message of messages) await home.peer.say(...message);
    return home.obstacles();
  };

  expect(await after(), "a retained message").toEqual(["fresh"]);
  expect(await home.fact()).toMatchObject({ value: true, source: "porch" });
  expect(await after(reading(true)), "a repeat").toEqual(["fresh"]);
  expect(await after(reading(false), availability(false), availability(true), reading(true)), "a return").toEqual([
    "fresh",
  ]);
  expect(
    await after(availability(false), reading(false), availability(true), reading(true)),
    "a replay while away",
  ).toEqual(["fresh"]);
  for (const noise of ["unavailable", "?"]) {
    const garbled = [reading(true)[0], driver === "zigbee2mqtt" ? { occupancy: noise } : noise];
    expect(await after(garbled, reading(true)), "a repeat after noise").toEqual(["fresh"]);
  }

  await after(reading(false));
  await broker.stop();
  await broker.start();
  await home.settle();
  expect(await after(reading(true)), "the first message after an outage").toEqual(["fresh"]);
  expect(await after(reading(false), reading(true)), "a change").toEqual([]);
});

test("field case 2: a bridge that restarts does not make an old reading new", async () => {
  const home = await startMqttHome(await startBroker(), { sensors: { porch: porch() } });
  for (const occupancy of [false, true]) await home.peer.say(PORCH, { occupancy });
  expect(await home.obstacles()).toEqual([]);

  await home.peer.say("zigbee2mqtt/bridge/state", { state: "offline" }, true);
  await home.pass(600);
  await home.peer.say("zigbee2mqtt/bridge/state", { state: "online" }, true);
  await home.peer.say(PORCH, { occupancy: true });
  await home.peer.say(PORCH, { occupancy: true, battery: 80, last_seen: new Date().toISOString() });
  await home.settle();
  const { failed } = await home.command("porter", "unlock(front_door)");
  expect(failed).toEqual([
    { id: "fresh", reason: expect.stringMatching(/^presence was last seen 60\d s ago by porch/) },
  ]);

  for (const occupancy of [false, true]) await home.peer.say(PORCH, { occupancy });
  expect(await home.obstacles()).toEqual([]);
});

test.each(["homeassistant/status", "zigbee2mqtt/bridge/state"])(
  "after %s says online, a replay of an older value is no change",
  async (topic) => {
    const home = await startMqttHome(await startBroker(), { sensors: { porch: porch() } });
    await home.peer.say(PORCH, { occupancy: false });
    await home.peer.say(topic, "online");
    await home.peer.say(PORCH, { occupancy: true });
    expect(await home.obstacles()).toEqual(["fresh"]);
  },
);

test.each([
  [
    porch({ property: "action", true_when: "single" }),
    PORCH,
    { action: "single" },
    [{ action: "" }, { battery: 5 }, { action: "hold" }],
  ],
  [{ fact: "presence", driver: "mqtt", state_topic: "bell", button: true }, "bell", "ding", [""]],
])("every press of a button is fresh, but a retained one is not: %#", async (sensor, topic, press, others) => {
  const broker = await startBroker();
  await (await broker.peer()).say(topic, press, true);
  const home = await startMqttHome(broker, { sensors: { porch: sensor } });
  expect(await home.obstacles()).toEqual(["fresh"]);

  for (const _ of [1, 2]) {
    await home.peer.say(topic, press);
    expect(await home.obstacles()).toEqual([]);
    await home.pass(40);
    for (const other of others) await home.peer.say(topic, other);
    expect(await home.obstacles()).toEqual(["fresh"]);
  }
});

test("a reading becomes its fact's type, and one that does not fit is logged and leaves the value as it was", async () => {
  const thermometer = { fact: "heat", driver: "mqtt", state_topic: "t", property: "inside.celsius" };
  const home = await startMqttHome(
    await startBroker(),
    { sensors: { thermometer } },
    { facts: { heat: { type: "number" } } },
  );
  await home.peer.say("t", { inside: { celsius: "21.5" } });
  await home.settle();
  await home.peer.say("t", { inside: { celsius: "error" } });
  await home.settle();
  expect((await home.fact("heat")).value).toBe(21.5);
  expect(home.log.lines).toContainEqual(
    expect.objectContaining({ msg: expect.stringContaining('heat must be a number, not "error"') }),
  );
});

test("a sensor that says nothing for too long is an alert, and its last reading stops counting", async () => {
  const home = await startMqttHome(await startBroker(), { sensors: { porch: porch({ silent_after: "500ms" }) } });
  await home.peer.say(PORCH, { occupancy: false });
  await expect.poll(home.alerts).toContain("sensor_silent porch");
  await expect.poll(home.fact).toMatchObject({ value: false, unheard: true });

  await home.peer.say(PORCH, { occupancy: true });
  await expect
    .poll(home.fact, { message: "a change is still fresh" })
    .toMatchObject({ observed_at: expect.any(Number) });
});

test("an adapter speaks only for its own sensors, and an agent for none", async () => {
  const home = await startMqttHome(await startBroker(), { sensors: { porch: porch() } });
  await home.reload({ adapters: { shed: { remote: true } } });
  for (const [id, sensor] of [
    ["shed", "porch"],
    ["porter", "porch"],
    ["house", "phone"],
  ]) {
    const report = { sensor, available: true, reading: true };
    await expect(home.call(id, "sensor.report", report)).rejects.toMatchObject({ code: "forbidden" });
  }
  const alert = { cause: "sensor_silent", subject: "porch", reason: "made up" };
  await expect(home.call("shed", "adapter.alert", alert)).rejects.toMatchObject({ code: "forbidden" });
});
