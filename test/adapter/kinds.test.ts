import { expect, onTestFinished, test, vi } from "vitest";
import { openDevice } from "../../adapters/devices/device.ts";
import { coverAt, fromPercent, toPercent } from "../../adapters/devices/drivers/status.ts";
import { loadAdapterConfig } from "../../core/config/load.ts";
import { actionsIn, argumentFault, verbsOf } from "../../core/devices/verbs.ts";

const load = (keys) =>
  loadAdapterConfig(`mqtt: { url: "mqtt://127.0.0.1" }\ndevices: { it: { ${keys} } }`, "house.yaml", "house").devices;
const MQTT = "driver: mqtt, command_topic: set, state_topic: state";
const ZIGBEE = "driver: zigbee2mqtt, name: It";
const go = (keys) => `kind: generic, verbs: { go: { ${keys}, until: { state: ON } } }`;
const SPEED = "args: { speed: { type: number, min: 1, max: 3 } }";

test.each([
  [`kind: light, ${ZIGBEE}, property: brightness`, "such as state_l1"],
  [`kind: cover, ${ZIGBEE}, invert: true`, 'Did you mean "inverted"?'],
  ["kind: cover, driver: home_assistant, entity: lock.front", "an entity id in cover"],
  [`kind: climate, ${ZIGBEE}, unit: kelvin`, "must be °C, °F"],
  [`kind: climate, ${ZIGBEE}, min: 60`, "Correct min, max or unit"],
  [`kind: climate, ${MQTT}, payload: $temp`, "must hold $temperature"],
  [`kind: cover, ${MQTT}, position: { command_topic: at, state_topic: at }`, "our own words would confirm"],
  [`kind: light, ${MQTT}, brightness: { command_topic: state }`, "our own words would confirm"],
  [`${go("topic: state, payload: ON")}, ${MQTT}`, "our own words would confirm"],
  [`${go("payload: TOGGLE")}, ${MQTT}`, "must not be a toggle"],
  [`${go(`payload: $sped, ${SPEED}`)}, ${MQTT}`, "must hold $speed"],
  [`${go("payload: ON, data: { a: 1 }")}, ${MQTT}`, "cannot be used together with payload"],
  [`${go("data: { state: toggle }")}, ${ZIGBEE}`, "must not be a toggle"],
  [`${go("data: {}")}, ${ZIGBEE}`, "has nothing to send"],
  [`${go("service: fan.turn_on")}, ${ZIGBEE}`, 'unknown key "service"'],
  [`${go("data: { a: 1 }")}, driver: home_assistant, entity: fan.attic`, "service is required"],
])("{ %s } is refused, with its place and what to write", (keys, advice) => {
  expect(() => load(keys)).toThrow(advice);
  expect(() => load(keys)).toThrow(/^house\.yaml:2:\d+/);
});

test("a Zigbee thermostat may have a second id for its power switch, but not for its temperature", () => {
  const beside = (keys) => () => load(`kind: climate, ${ZIGBEE} }, other: { ${keys}, ${ZIGBEE}`);
  expect(beside("kind: relay")).not.toThrow();
  expect(beside("kind: climate, property: occupied_cooling_setpoint")).not.toThrow();
  for (const keys of ["kind: climate", "kind: climate, property: current_heating_setpoint"])
    expect(beside(keys)).toThrow("other is the same device as it");
});

test("a cover on plain MQTT offers only the verbs that its config can send", () => {
  expect(actionsIn(load(`kind: cover, ${MQTT}, commands: { open: 1, close: 0 }`))).toEqual(["open(it)", "close(it)"]);
  expect(actionsIn(load(`kind: cover, ${MQTT}, position: {}`))).toEqual([
    "open(it)",
    "close(it)",
    "stop(it)",
    "set(it)",
  ]);
});

test.each([
  ["kind: climate", "set", { temperature: 70 }, "temperature must be at most 35, not 70"],
  ["kind: climate, unit: °F", "set", { temperature: 21 }, "temperature must be at least 41, not 21"],
  ["kind: climate, min: 4", "set", { temperature: 4 }, undefined],
  ["kind: light", "on", { brightness: 0 }, "brightness must be at least 1, not 0"],
  ["kind: cover", "set", {}, "the argument position is required"],
])("for { %s }, %s with %o has the fault %s", (keys, verb, args, fault) => {
  expect(argumentFault(verbsOf(load(`${keys}, driver: simulated`).get("it")).get(verb), args)).toBe(fault);
});

test.each([100, 254, 255, 1000])("every whole percentage survives a scale that ends at %d", (max) => {
  for (let percent = 0; percent <= 100; percent++) expect(toPercent(fromPercent(percent, max), max)).toBe(percent);
});

/** Opens a cover on fake timers. It answers each question with `positionAt(seconds since the start)`. */
function silentCover(positionAt) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const start = Date.now();
  const driver = (onReport) => {
    onReport({ ...coverAt(0), live: false });
    const refresh = () => onReport({ ...coverAt(positionAt((Date.now() - start) / 1000)), live: true });
    return { write: (move) => move.begin(), refresh };
  };
  const cover = openDevice("it", load("kind: cover, driver: simulated").get("it"), driver, { onReport() {} });
  return async (verb) => {
    const ended = cover.perform({ verb, args: {} }).then(({ outcome }) => [outcome, (Date.now() - start) / 1000]);
    await vi.advanceTimersByTimeAsync(100_000);
    return ended;
  };
}

test("a blind that takes 40 s and says nothing is asked until it has arrived", async () => {
  expect(await silentCover((seconds) => Math.min(100, seconds * 2.5))("open")).toEqual(["confirmed", 40]);
});

test.each([
  ["stays where it is", () => 30, ["confirmed", 2]],
  ["runs on for 5 s", (seconds) => Math.min(50, seconds * 10), ["confirmed", 7]],
  ["never stops", (seconds) => seconds, ["unknown", 90]],
])("stop, to a cover that does not report its motor and %s, ends as it should", async (_, positionAt, ending) => {
  expect(await silentCover(positionAt)("stop")).toEqual(ending);
});
