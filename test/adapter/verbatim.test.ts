import { expect, test } from "vitest";
import { loadAdapterConfig } from "../../core/config/load.ts";
import { readingAs } from "../../core/devices/readings.ts";

const CONNECTIONS = `mqtt: { url: "mqtt://127.0.0.1" }\nhome_assistant: { url: "http://127.0.0.1", token_env: T }`;
const load = (lines) => loadAdapterConfig(`${CONNECTIONS}\n${lines}`, "house.yaml", "house");

test.each(["0101", "0x1F", "0o17", "1e3", "52E1400", "1.10", "+1", "-0", ".inf", "True", "12345678901234567890"])(
  "an unquoted payload %s is kept as written",
  (text) => {
    const { devices, sensors } = load(`
devices:
  it:
    { kind: relay, driver: mqtt, command_topic: set, state_topic: state, commands: &both { on: ${text}, off: x },
      states: *both, query: { topic: get, payload: ${text} }, availability: { topic: up, online: ${text} } }
sensors:
  door: { fact: shut, driver: mqtt, state_topic: rf, true_when: x, false_when: [${text}] }`);
    expect(devices.get("it")).toMatchObject({
      commands: { on: text },
      states: { on: text },
      query: { payload: text },
      availability: { online: text },
    });
    expect(sensors.get("door").false_when).toEqual([text]);
  },
);

test.each([
  ["052140", "052140", true],
  ["052140", "52140", false],
  ["1.0", 1, true],
  ["0x1F", 31, true],
  ["1", "1", true],
  ["True", true, true],
  ["True", "true", true],
])("with true_when: %s, the reading %j is %s", (text, reading, value) => {
  const { sensors } = load(`sensors: { door: { fact: shut, driver: mqtt, state_topic: rf, true_when: ${text} } }`);
  expect(readingAs({ type: "boolean" }, sensors.get("door"), reading)).toBe(value);
});

test("a generic device's code keeps its zeros, and its quantities stay numbers", () => {
  const verb = "{ service: a.b, data: { code: 0101, heat: 19.50 }, until: { state: 21.0 } }";
  const { devices } = load(
    `devices: { it: { kind: generic, driver: home_assistant, entity: a.b, verbs: { go: ${verb} } } }`,
  );
  expect(devices.get("it").verbs.get("go")).toMatchObject({
    data: { code: "0101", heat: 19.5 },
    until: { state: "21.0" },
  });
});
