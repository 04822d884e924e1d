// Messages that should have held a reading or a state and do not, beside those that are about something else.
import { expect, test } from "vitest";
import { factStatus } from "../adapter/fact-status.ts";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { startBroker } from "../support/mqtt.ts";

const HUGE = "9".repeat(1_100_000);
const NOT_JSON = ["", "{", "[]", "null", "nan"];
const ZIGBEE = { driver: "zigbee2mqtt", name: "it" };

/** For each: its settings and topic, a good message with its meaning, and the unusable and the unrelated messages. */
const SENSORS = {
  "a plain number": {
    settings: { driver: "mqtt", state_topic: "it" },
    good: ["19.5", 19.5],
    unusable: ["nan", "None", "unavailable", "", "85", "19,5", HUGE],
  },
  "a JSON field": {
    settings: { driver: "mqtt", state_topic: "it", property: "probe.heat" },
    good: [{ probe: { heat: 19.5 } }, 19.5],
    unusable: [
      ...NOT_JSON,
      { Time: "12:00" },
      { probe: { heat: null } },
      '{"probe":{"heat":NaN}}',
      '{"probe":{"heat":1e999}}',
    ],
  },
  "a code on a shared topic": {
    settings: { driver: "mqtt", state_topic: "it", property: "code", true_when: "A1B20A", false_when: "A1B20E" },
    good: [{ code: "A1B20A" }, true],
    unusable: ["{", { code: null }],
    unrelated: [{ code: "77C10E" }, { uptime: 5 }],
  },
  "a Zigbee contact": {
    settings: { ...ZIGBEE, property: "contact" },
    topic: "zigbee2mqtt/it",
    good: [{ contact: true }, true],
    unusable: [...NOT_JSON, { contact: null }, { contact: "ajar" }],
    unrelated: [{ battery: 80 }],
  },
  "a Nuki's door": {
    settings: { driver: "nuki", id: "AB" },
    topic: "nuki/AB/doorsensorState",
    good: [2, true],
    unusable: ["", "None", 4, 255],
  },
};

const DEVICES = {
  "an MQTT lock": {
    settings: { kind: "lock", driver: "mqtt", command_topic: "set", state_topic: "it" },
    good: ["LOCKED", "locked"],
    unusable: ["UNLOCKING", "", "NONE", HUGE],
  },
  "an MQTT relay's JSON field": {
    settings: { kind: "relay", driver: "mqtt", command_topic: "set", state_topic: "it", property: "power" },
    good: [{ power: "OFF" }, "off"],
    unusable: [...NOT_JSON, {}, { power: null }],
  },
  "a Zigbee lock": {
    settings: { kind: "lock", ...ZIGBEE },
    topic: "zigbee2mqtt/it",
    good: [{ lock_state: "locked" }, "locked"],
    unusable: [...NOT_JSON, { lock_state: null }, { lock_state: "constructor" }, "[".repeat(100_000)],
    unrelated: [{ battery: 80 }],
  },
  "a Nuki": {
    settings: { kind: "lock", driver: "nuki", id: "AB" },
    topic: "nuki/AB/state",
    good: [1, "locked"],
    unusable: ["", "None", 2, 99],
  },
  "a Tasmota relay": {
    settings: { kind: "relay", driver: "tasmota", topic: "it" },
    topic: "stat/it/RESULT",
    good: [{ POWER: "OFF" }, "off"],
    unusable: ["{", { POWER: null }, { POWER: "AUS" }],
    unrelated: [{ Dimmer: 5 }],
  },
};

/** Sends each kind of message after a good one. `look` gives what the gateway holds. */
async function tryMessages(home, { topic = "it", good: [good], unusable, unrelated = [] }, look, held, withdrawn) {
  for (const message of unusable) {
    await home.peer.say(topic, good);
    await expect.poll(look).toEqual(held);
    await home.peer.say(topic, message);
    await expect.poll(look, { message: `after ${JSON.stringify(message).slice(0, 40)}` }).toEqual(withdrawn);
  }
  for (const message of [good, ...unrelated]) await home.peer.say(topic, message);
  await home.settle();
  expect(await look()).toEqual(held);
}

const typeOf = (value) => (typeof value === "number" ? { type: "number", max: 80 } : { type: "boolean" });

async function sensorHome({ settings, good: [, value] }) {
  const broker = await startBroker();
  return startMqttHome(broker, { sensors: { probe: { fact: "it", ...settings } } }, { facts: { it: typeOf(value) } });
}

test.each(Object.keys(SENSORS))("with %s, an unusable message withdraws the last reading", async (name) => {
  const home = await sensorHome(SENSORS[name]);
  const [, value] = SENSORS[name].good;
  await tryMessages(home, SENSORS[name], () => factStatus(home, "it"), { value }, { value, unheard: true });
});

test.each(Object.keys(DEVICES))("with %s, an unusable message leaves the state unknown", async (name) => {
  const { settings, good } = DEVICES[name];
  const home = await startMqttHome(await startBroker(), { devices: { it: real(settings) } });
  await tryMessages(home, DEVICES[name], () => home.deviceState("it"), good[1], "unknown");
  expect(JSON.stringify(home.log.lines)).not.toContain("UNLOCKING");
});

test("a reading that a placeholder follows at once still reaches the gateway, for the deny rules", async () => {
  const home = await sensorHome(SENSORS["a plain number"]);
  await Promise.all([1, 2, 3, 60, "nan", "None"].map((message) => home.peer.say("it", message)));
  await home.settle();
  await expect.poll(() => factStatus(home, "it")).toEqual({ value: 60, unheard: true });
});

test("a Zigbee sensor that leaves the network takes its reading with it", async () => {
  const home = await sensorHome(SENSORS["a Zigbee contact"]);
  await home.peer.say("zigbee2mqtt/bridge/devices", [{ friendly_name: "it" }]);
  await home.peer.say("zigbee2mqtt/it", { contact: true });
  await home.peer.say("zigbee2mqtt/bridge/devices", []);
  await expect.poll(() => factStatus(home, "it")).toEqual({ value: true, unheard: true });
});

test("with false_when, another sensor's code neither shuts the door nor freshens it", async () => {
  const home = await sensorHome(SENSORS["a code on a shared topic"]);
  for (const code of ["A1B20A", "77C10E", "A1B20A"]) await home.peer.say("it", { code });
  await home.settle();
  expect(await home.fact("it")).toEqual({
    fact: "it",
    type: "boolean",
    sources: ["phone", "probe"],
    value: true,
    source: "probe",
  });

  for (const code of ["77C10E", "A1B20E"]) await home.peer.say("it", { code });
  await expect.poll(() => home.fact("it")).toMatchObject({ value: false, observed_at: expect.any(Number) });
});
