import { expect, test } from "vitest";
import { loadAdapterConfig } from "../../core/config/load.ts";

const load = (lines) => loadAdapterConfig(`mqtt: { url: "mqtt://127.0.0.1" }\n${lines}`, "house.yaml", "house");
const relay = (keys) => `devices: { it: { kind: relay, ${keys} } }`;
const sensor = (keys) => `sensors: { it: { fact: shut, driver: mqtt, state_topic: rf, ${keys} } }`;

test.each([
  [relay("driver: zigbee2mqtt, name: 0x00158d0001"), 'quote it: "0x00158d0001"'],
  [relay("driver: tasmota, topic: 0101"), 'quote it: "0101"'],
  ["devices: { it: { kind: lock, driver: nuki, id: 2E123456 } }", 'quote it: "2E123456"'],
  [relay("driver: mqtt, command_topic: a, state_topic: b, states: { on: 1, off: NULL }"), 'quote it: "NULL"'],
  [relay('driver: tasmota, topic: gate, full_topic: "%prefix%/%hostname%/"'), "only the device can fill in"],
  [relay('driver: tasmota, topic: "tasmota_%06X"'), "only the device can fill in"],
  [sensor("false_when: shut"), "false_when needs true_when"],
  [sensor('true_when: [1, 2], false_when: "2"'), '"2" is in both'],
])("%s is refused, with what to write", (lines, advice) => {
  expect(() => load(lines)).toThrow(advice);
});
