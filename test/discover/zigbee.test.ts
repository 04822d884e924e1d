import { expect, test } from "vitest";
import { discoverInZigbee } from "../../adapters/devices/discover/zigbee2mqtt.ts";
import { loadConfig } from "../../core/config/load.ts";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { deviceEntry, factEntry, whyRefused } from "../../services/tools/discover/entries.ts";
import { createIdMaker } from "../../services/tools/discover/ids.ts";
import {
  BATTERY,
  BLIND,
  binary,
  CONTACT,
  COORDINATOR,
  choice,
  DIMMER,
  LOCK,
  numeric,
  onEndpoint,
  onOff,
  paired,
  presses,
  SWITCH,
  thermostat,
} from "../fakes/zigbee-listing.ts";

const listed = (device) => discoverInZigbee(JSON.stringify([device]))[0];
const partsOf = (...exposes) => listed(paired("It", ...exposes)).parts;
const settings = (keys) => ({ driver: "zigbee2mqtt", name: "It", ...keys });

test.each([
  ["a dimmer", [DIMMER], [{ kind: "light" }]],
  ["a blind", [BLIND, BATTERY], [{ kind: "cover" }]],
  ["a lock", [LOCK], [{ kind: "lock" }]],
  ["a metering plug", [SWITCH, numeric("power", "W")], [{ kind: "relay" }]],
  ["a valve with a bare state", [onOff()], [{ kind: "relay" }]],
  [
    "a fan with a light",
    [DIMMER, { type: "fan", features: [onOff({ property: "fan_state" })] }],
    [{ kind: "light" }, { kind: "relay", property: "fan_state" }],
  ],
  [
    "two rockers",
    [onEndpoint("l1", SWITCH), onEndpoint("l2", DIMMER)],
    [
      { kind: "relay", property: "state_l1" },
      { kind: "light", property: "state_l2" },
    ],
  ],
  ["a curtain on an endpoint", [onEndpoint("left", BLIND)], [{ kind: "cover", property: "state_left" }]],
  [
    "a zone of a thermostat",
    [onEndpoint("l1", thermostat())],
    [{ kind: "climate", property: "occupied_heating_setpoint_l1", min: 5, max: 30 }],
  ],
  [
    "a radiator valve, whose settings look like a switch and a lock",
    [
      thermostat("current_heating_setpoint", 3),
      { type: "switch", features: [onOff({ property: "window_detection" })] },
      { type: "lock", features: [onOff({ property: "child_lock", value_on: "LOCK" })] },
    ],
    [{ kind: "climate", min: 5, max: 30 }],
  ],
])("%s becomes the right devices", (_, exposes, expected) => {
  const { parts, skipped } = listed(paired("It", ...exposes));
  expect(parts.map((part) => part.settings)).toEqual(expected.map(settings));
  expect([...skipped, ...parts.flatMap((part) => whyRefused(part) ?? [])]).toEqual([]);
});

test.each([
  [presses("disarm", "arm", "panic"), { type: "string", values: ["disarm", "arm", "panic"], label: "It action" }],
  [presses("on", "recall_*"), { type: "string", label: "It action" }],
  [numeric("temperature", "°C", { value_max: 40 }), { type: "number", label: "It temperature", unit: "°C" }],
  [CONTACT, { type: "boolean", label: "It closed" }],
  [binary("water_leak"), { type: "boolean", label: "It water leak" }],
  [numeric("power", "W"), { type: "number", label: "It power", unit: "W" }],
  [choice("level", [0, 1]), { type: "string", values: ["0", "1"], label: "It level" }],
])("a reading gets its own type: %#", (expose, fact) => {
  expect(partsOf(expose, BATTERY).map(factEntry)).toEqual([fact]);
});

test("a contact keeps true for closed, and a sensor's own words are named", () => {
  expect(partsOf(CONTACT)[0].settings).toEqual(settings({ property: "contact" }));
  expect(partsOf(binary("input", { value_on: "shut", value_off: "open" }))[0].settings).toMatchObject({
    true_when: "shut",
    false_when: "open",
  });
});

test("the PIN that is typed on a keypad never becomes a fact", () => {
  expect(partsOf(numeric("action_code"), presses("disarm")).map((part) => part.settings.property)).toEqual(["action"]);
  expect(partsOf(numeric("action_code"))).toEqual([]);
});

test.each([
  [COORDINATOR, "it is the coordinator"],
  [{ ...paired("It", SWITCH), disabled: true }, "it is disabled"],
  [{ ...paired("It"), definition: null }, "does not support it"],
  [{ ...paired("It"), definition: undefined, interview_state: "IN_PROGRESS" }, "has not finished interviewing"],
  [{ friendly_name: "It", definition: { exposes: 7 } }, "cannot be read"],
  [null, "cannot be read"],
  [paired("It", BATTERY), "It offers: battery, linkquality"],
  [paired("It", { type: "lock", features: [onOff()] }), "does not report lock_state"],
  [paired("It", thermostat("occupied_heating_setpoint", 2)), "no command could be confirmed"],
  [paired("It", { type: "composite", name: "warning", features: [] }), "no kind for its siren"],
  [paired("It", onOff({ value_on: "OPEN" })), "not switched with ON and OFF"],
])("a device that cannot be used is listed with the reason: %#", (device, reason) => {
  expect(listed(device)).toMatchObject({ parts: [], skipped: [expect.stringContaining(reason)] });
});

test("a name gives a room and a label, and the label is one short line", () => {
  const entryFor = (name) => deviceEntry(listed(paired(name, SWITCH)).parts[0]);
  expect(entryFor("Upstairs/Küche/Kettle")).toMatchObject({ room: "Küche", label: "Kettle" });
  expect(entryFor("a\u202eb\u2028c")).toMatchObject({ name: "a\u202eb\u2028c", label: "a b c" });
  expect(entryFor("💡".repeat(60)).label).toBe(`${"💡".repeat(49)}…`);
});

test("ids are readable, valid and never taken", () => {
  const ids = createIdMaker(loadConfig(EXAMPLE_CONFIG.replace("  presence:", "  alarm.ack:"), "example"), []);
  const expected = [
    ["Küche/Größe", "kuche_grosse"],
    ["Кухня", "kukhnya"],
    ["客厅", "keting"],
    ["Sam's lamp", "sams_lamp"],
    ["SAMS-LAMP", "sams_lamp_2"],
    ["!!!", "device"],
    ["__proto__", "proto"],
    ["constructor", "constructor"],
    ["x".repeat(200), "x".repeat(56)],
    ...["lamp", "owner", "house", "alarm", "skillguard", "clock", "skill", "power_source", "cost_per"].map((id) => [
      id,
      `${id}_2`,
    ]),
  ];
  expect(expected.map(([words]) => [words, ids.take(words)])).toEqual(expected);
});
