import { expect, test } from "vitest";
import { BRIEFLY, openDevices } from "../adapter/open-devices.ts";
import { blind, bulb, radiatorValve, shutter, siren, tuyaCurtain } from "../fakes/zigbee-models.ts";
import { fakeZigbee2mqtt } from "../fakes/zigbee2mqtt.ts";
import { startBroker } from "../support/mqtt.ts";

/** Pairs and opens devices, each given as `[kind, model, more keys]`. Each comes back with its model as `real`. */
async function house(wanted, options = {}) {
  const broker = await startBroker();
  const each = (make) => Object.fromEntries(Object.entries(wanted).map(([id, entry]) => [id, make(id, entry)]));
  const bridge = await fakeZigbee2mqtt(
    broker,
    each((_, [, model]) => model),
    options,
  );
  const devices = each((name, [kind, , more]) => ({ kind, driver: "zigbee2mqtt", name, ...more }));
  const opened = await openDevices({ mqtt: { url: broker.url }, devices });
  // Each device is asked for its state at the start. A test's own messages must follow the answers.
  for (const _ of [1, 2]) await bridge.peer.say("marker", "");
  return { bridge, ...each((id) => ({ ...opened[id], real: bridge.devices[id] })) };
}

const SIREN_VERBS = {
  sound: {
    data: { alarm: true },
    args: { volume: { type: "string", values: ["low", "high"] } },
    until: { alarm: true, volume: "$volume" },
  },
};

test("a blind is confirmed when it has arrived, and not by the echo or on its way", async () => {
  const { it } = await house({ it: ["cover", blind()] });
  for (const [verb, args, position, state] of [
    ["open", {}, 100, "open"],
    ["set", { position: 30 }, 30, "open"],
    ["close", {}, 0, "closed"],
    ["close", {}, 0, "closed"],
  ]) {
    expect(await it.outcomeOf(verb, args)).toBe("confirmed");
    expect(it.real.truth.position).toBe(position);
    await it.shows({ state, values: { position } });
  }
  expect(it.real.commands).toEqual([{ state: "OPEN" }, { position: 30 }, { state: "CLOSE" }, { state: "CLOSE" }]);
});

test("a blind that stops one point short has arrived, and one that stops five short has not", async () => {
  const { near, far } = await house({
    near: ["cover", blind({ shortBy: 1 })],
    far: ["cover", blind({ shortBy: 5 }), BRIEFLY],
  });
  const missed = far.perform("set", { position: 50 });
  expect(await near.outcomeOf("set", { position: 50 })).toBe("confirmed");
  expect(await near.outcomeOf("close")).toBe("confirmed");
  await near.shows({ state: "closed", values: { position: 1 } });
  expect(await missed).toEqual({ outcome: "unknown", reason: "far did not report position 50 within 0.6 s" });
});

test("no echo confirms a command that the device ignored, or is shown as its value, even when a battery report repeats it", async () => {
  const commands = {
    cover: ["set", { position: 50 }],
    curtain: ["set", { position: 50 }],
    shutter: ["open"],
    light: ["on", { brightness: 50 }],
    valve: ["set", { temperature: 23 }],
    tuya_valve: ["set", { temperature: 23 }],
    siren: ["sound", { volume: "high" }],
  };
  const devices = await house({
    cover: ["cover", blind(), BRIEFLY],
    curtain: ["cover", tuyaCurtain(), BRIEFLY],
    shutter: ["cover", shutter(), BRIEFLY],
    light: ["light", bulb(), BRIEFLY],
    valve: ["climate", radiatorValve(), BRIEFLY],
    tuya_valve: ["climate", radiatorValve({ isTuya: true }), BRIEFLY],
    siren: ["generic", siren(), { ...BRIEFLY, verbs: SIREN_VERBS }],
  });

  async function ignore([id, command]) {
    const { real, outcomeOf, reports } = devices[id];
    real.isDeaf = true;
    const outcome = outcomeOf(...command);
    await expect.poll(() => real.commands).toHaveLength(1);
    await real.report({ battery: 89 });
    expect(await outcome, id).toBe("unknown");
    const shown = reports.flatMap(({ values = {} }) => Object.values(values));
    expect(
      shown.filter((value) => value === 50 || value === 23),
      id,
    ).toEqual([]);
  }
  await Promise.all(Object.entries(commands).map(ignore));
});

test("a Tuya curtain is confirmed by its position, and not by the message before it, which still holds the echo", async () => {
  const { sound, stuck } = await house({
    sound: ["cover", tuyaCurtain({ position: 100 })],
    stuck: ["cover", tuyaCurtain({ position: 100, stopsAt: () => 80 }), BRIEFLY],
  });
  const outcomes = await Promise.all([sound, stuck].map((it) => it.outcomeOf("set", { position: 50 })));
  expect(outcomes).toEqual(["confirmed", "unknown"]);
  expect(await sound.outcomeOf("close")).toBe("confirmed");
});

test("a cover with no position opens and closes, and set fails unsent", async () => {
  const { it } = await house({ it: ["cover", shutter()] });
  expect(await it.perform("set", { position: 50 })).toEqual({
    outcome: "failed",
    reason: "Zigbee2MQTT lists no position for it. Use open or close",
  });
  for (const verb of ["open", "stop"]) expect(await it.outcomeOf(verb)).toBe("confirmed");
  expect(it.real.commands).toEqual([{ state: "OPEN" }, { state: "STOP" }]);
});

test("stop reaches a moving blind, and ends the command that moved it", async () => {
  const { it } = await house({ it: ["cover", blind({ stepMs: 60_000, hasMotorState: true })] });
  const opening = it.perform("open");
  await it.shows({ state: "open", isMoving: true });
  expect(await it.outcomeOf("stop")).toBe("confirmed");
  expect(await opening).toEqual({ outcome: "failed", reason: "it was stopped before it reported open" });
});

test("what a motor says is believed, except that it is still closing after it has closed", async () => {
  const { it } = await house({ it: ["cover", blind({ position: 50, hasMotorState: true })] });
  await it.real.report({ motor_state: "closing" });
  await it.shows({ isMoving: true });
  await it.real.report({ position: 0 });
  await it.shows({ state: "closed", isMoving: false });
  await it.real.report({ running: true });
  await it.shows({ state: "open", isMoving: true });
  await it.real.report({ running: false, motor_state: "blocked" });
  await it.shows({ state: "jammed" });
});

test("an inverted cover's positions are turned round in both directions", async () => {
  const { it } = await house({ it: ["cover", blind({ position: 100 }), { inverted: true }] }, { optimistic: false });
  await it.shows({ state: "closed", values: { position: 0 } });
  expect(await it.outcomeOf("set", { position: 30 })).toBe("confirmed");
  expect(it.real.commands).toEqual([{ position: 70 }]);
});

test("a light's percent is sent out of 254, to its own endpoint, and a light that cannot be dimmed says so", async () => {
  const { it, plain } = await house({
    it: ["light", bulb({ suffix: "_l2" }), { property: "state_l2" }],
    plain: ["light", bulb({ isDimmable: false })],
  });
  expect(await it.outcomeOf("on", { brightness: 40 })).toBe("confirmed");
  await it.shows({ state: "on", values: { brightness: 40 } });
  expect(await it.outcomeOf("off")).toBe("confirmed");
  expect(it.reports.at(-1).values).toEqual({});
  expect(it.real.commands).toEqual([{ state_l2: "ON", brightness_l2: 102 }, { state_l2: "OFF" }]);

  expect((await plain.perform("on", { brightness: 40 })).reason).toContain("cannot be dimmed");
  expect(plain.real.commands).toEqual([]);
});

test("a thermostat is sent its own field, in its own steps and in Celsius", async () => {
  const valves = await house({
    standard: ["climate", radiatorValve({ sleepsMs: 50 })],
    tuya: ["climate", radiatorValve({ isTuya: true, step: 1 })],
    american: ["climate", radiatorValve(), { unit: "F" }],
  });
  async function set(id, temperature, command, values) {
    expect(await valves[id].outcomeOf("set", { temperature })).toBe("confirmed");
    expect(valves[id].real.commands).toEqual([command]);
    await valves[id].shows({ state: "on", values });
  }
  await Promise.all([
    set("standard", 21.3, { occupied_heating_setpoint: 21.5 }, { temperature: 21.5, current_temperature: 18.5 }),
    set("tuya", 21.5, { current_heating_setpoint: 22 }, { temperature: 22 }),
    set("american", 70, { occupied_heating_setpoint: 21 }, { temperature: 69.8, current_temperature: 65.3 }),
  ]);
  expect(await valves.standard.perform("set", { temperature: 33 })).toEqual({
    outcome: "failed",
    reason: "standard can be set only from 5 to 30 °C, not to 33",
  });
});

test("a generic verb sends its data and its arguments as one message", async () => {
  const { it } = await house({ it: ["generic", siren(), { verbs: SIREN_VERBS }] });
  expect(await it.outcomeOf("sound", { volume: "high" })).toBe("confirmed");
  expect(it.real.commands).toEqual([{ alarm: true, volume: "high" }]);
});

test("a replay for Home Assistant confirms nothing", async () => {
  const { bridge, it } = await house(
    { it: ["climate", radiatorValve({ isTuya: true }), BRIEFLY] },
    { optimistic: false },
  );
  it.real.isDeaf = true;
  const outcome = it.outcomeOf("set", { temperature: 20 });
  await expect.poll(() => it.real.commands).toHaveLength(1);
  await bridge.peer.say("homeassistant/status", "online");
  await it.real.publish();
  expect(await outcome).toBe("unknown");
});

test("a light, a blind or a thermostat that is worked by hand is shown, and is no alert", async () => {
  const devices = await house({
    light: ["light", bulb()],
    cover: ["cover", blind()],
    valve: ["climate", radiatorValve()],
  });
  for (const [id, fields, shown] of [
    ["light", { state: "ON", brightness: 127 }, { state: "on", values: { brightness: 50 } }],
    ["cover", { position: 60 }, { state: "open", values: { position: 60 } }],
    ["valve", { system_mode: "off" }, { state: "off" }],
  ]) {
    await devices[id].real.report(fields);
    await devices[id].shows(shown);
    expect(devices[id].alerts).toEqual([]);
  }
});
