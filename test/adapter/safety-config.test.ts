import { expect, test } from "vitest";
import { loadAdapterConfig, loadConfig } from "../../core/config/load.ts";

const DEVICE_LINE = 17;

const configWithDevice = (device) => `version: 1
principals: { owner: { role: owner } }
facts:
  leak: { type: boolean, sources: [owner] }
  mode: { type: string, values: [home, away], sources: [owner] }
  guests: { type: list, sources: [owner] }
  pressed: { type: boolean, sources: [fob] }
adapters:
  shed: { devices: { far: { kind: relay, driver: simulated } } }
  house:
    mqtt: { url: "mqtt://127.0.0.1:1883" }
    sensors: { fob: { fact: pressed, driver: zigbee2mqtt, name: Fob, property: action } }
    devices:
      button: { kind: relay, driver: simulated }
      door: { kind: lock, driver: simulated }
      gate: { kind: cover, driver: opener, relay: button, closed: leak }
      it: { ${device} }
      spare: { kind: relay, driver: simulated }
`;

const relay = (offWhen) => `kind: relay, driver: simulated, off_when: ${offWhen}`;
const lock = (keys) => `kind: lock, driver: simulated, ${keys}`;
const opener = (keys) => `kind: cover, driver: opener, ${keys}`;

test.each([
  [relay("{ fact: leek, value: true }"), 'unknown fact "leek". Did you mean "leak"?'],
  [relay("{ fact: leak, value: wet }"), 'leak is never "wet": its value must be a boolean'],
  [relay("{ fact: mode, value: awai }"), 'Did you mean "away"?'],
  [relay("{ fact: guests, value: sam }"), "off_when needs a boolean, a number or a string"],
  [relay("{ fact: pressed, value: true }"), "one press would keep it off for good"],
  [relay("{ fact: leak, valu: true }"), 'Did you mean "value"?'],
  [lock("off_when: { fact: leak, value: true }"), "off_when"],
  [lock("relock_on: any"), "relock_on needs relock_after"],
  [lock("relock_after: 1m, relock_on: anny"), "must be command or any"],
  [opener("relay: spar, closed: leak"), 'Did you mean "spare"?'],
  [opener("relay: door, closed: leak"), "door has the kind lock"],
  [opener("relay: far, closed: leak"), "on the same adapter as it"],
  [opener("relay: button, closed: leak"), "it is the same device as gate"],
  [opener("relay: spare, closed: leek"), 'Did you mean "leak"?'],
  [opener("relay: spare, closed: mode"), "mode must be a boolean here, not a string"],
  [opener("relay: spare, closed: pressed"), "Use a door contact"],
])("{ %s } is refused on its line", (device, message) => {
  const load = () => loadConfig(configWithDevice(device), "skillguard.yaml");
  expect(load).toThrow(message);
  expect(load).toThrow(`skillguard.yaml:${DEVICE_LINE}:`);
});

test("the new keys have no defaults, so an older adapter's copy of its section still matches", () => {
  const { devices } = loadConfig(configWithDevice(lock("relock_after: 1m")), "skillguard.yaml");
  expect(devices.get("it")).not.toHaveProperty("relock_on");
  expect(devices.get("button")).not.toHaveProperty("off_when");
});

test("an adapter's own file is checked for its openers' relays too", () => {
  const section = `devices: { gate: { ${opener("relay: button, closed: shut")} } }`;
  expect(() => loadAdapterConfig(section, "house.yaml", "house")).toThrow('unknown relay "button"');
});
