import { expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { withinHours } from "../../core/base/calendar.ts";
import { parseDuration } from "../../core/base/time.ts";
import { loadConfig } from "../../core/config/load.ts";
import { KINDS } from "../../core/devices/kinds/index.ts";
import { configWith, devices } from "../support/config.ts";

const load = (changes) => loadConfig(stringify(configWith(changes)), "skillguard.yaml");
const fact = (more = {}) => ({ type: "boolean", sources: ["phone"], ...more });

const TASMOTA = { kind: "relay", driver: "tasmota", topic: "gate" };
const CONNECTIONS = { mqtt: { url: "mqtt://127.0.0.1" }, home_assistant: { url: "http://127.0.0.1", token_env: "T" } };
const house = (section) => ({ adapters: { house: { ...CONNECTIONS, ...section } } });
const relay = (settings) => house({ devices: { gate: { kind: "relay", ...settings } } });

function verb(changes) {
  const open = { service: "cover.open_cover", until: { state: "open" }, ...changes };
  return house({
    devices: { garage: { kind: "generic", driver: "home_assistant", entity: "cover.a", verbs: { open } } },
  });
}

test.each([
  [{ version: 2 }, "version must be 1"],
  [{ timezone: "Mars/Olympus" }, "IANA time zone"],
  [{ principles: {} }, 'Did you mean "principals"?'],
  [{ http: { listen: "8470" } }, "an IP address and a port"],
  [{ http: { listen: "0.0.0.0:8470" } }, "readable by anyone on that network"],
  [{ principals: { owner: { role: "agent" } } }, "at least one with role: owner"],
  [{ principals: { Porter: { role: "agent" } } }, "lowercase"],
  [{ principals: { lamp: { role: "agent" } } }, 'the id "lamp" is already used by principals.lamp'],
  [{ principals: { skillguard: { role: "agent" } } }, "the gateway itself"],
  [{ principals: { porter: { may_message: ["butlr"] } } }, 'Did you mean "butler"?'],
  [{ facts: { lease: fact() } }, '"lease" is reserved'],
  [{ facts: { door_source: fact() } }, "_observed_at and _per are reserved"],
  [{ facts: { "presence.hall": fact() } }, "because presence is one"],
  [{ facts: { armed: fact({ sources: ["fone"] }) } }, 'unknown source "fone"'],
  [{ facts: { armed: fact({ initial: "no" }) } }, "must be a boolean"],
  [devices({ front_door: { relock_after: 30 } }), "a duration above zero with a unit"],
  [devices({ front_door: { max_on: "5s" } }), 'unknown key "max_on"'],
  [devices({ lamp: { max_on: "1s", pulse_for: "2s" } }), "pulse_for is longer than max_on"],
  [relay({ driver: "gpio", chip: "pinctrl-rp1", line: 22 }), "active is required: low or high"],
  [relay({ driver: "nuki", id: "2BB28570" }), 'not "nuki"'],
  [relay({ driver: "home_assistant", entity: "lock.front" }), "must be an entity id in switch"],
  [relay({ driver: "tasmota", topic: "gate/#" }), "must not hold +, #"],
  [relay({ driver: "mqtt", command_topic: "a", state_topic: "a" }), "our own words would confirm"],
  [relay({ driver: "mqtt", command_topic: "a", state_topic: "b", commands: { on: 1, off: "1" } }), "of their own"],
  [house({ mqtt: undefined, devices: { gate: TASMOTA } }), "gate needs its adapter to have a section mqtt"],
  [house({ devices: { gate: TASMOTA, twin: TASMOTA } }), "twin is the same device as gate"],
  [house({ mqtt: { url: "mqtt://me:secret@127.0.0.1" } }), "must not hold a user name or a password"],
  [house({ mqtt: { url: "mqtt://127.0.0.1", password: "secret" } }), "use password_file or password_env"],
  [house({ mqtt: { url: "mqtt://127.0.0.1", ca_file: "ca.pem" } }), "only with an mqtts:// URL"],
  [{ facts: { armed: fact({ sources: undefined }) } }, "nothing reports armed. Give a sensor"],
  [devices({ front_door: { door_closed: "deny_mode" } }), "deny_mode must be a boolean here"],
  [verb({ service: "cover.toggle" }), "must not be a toggle"],
  [verb({ args: { position: { type: "number", min: 0 } } }), "needs min and max"],
  [verb({ args: { entity_id: { type: "string", values: ["lock.front"] } } }), "always this device's entity"],
  [verb({ args: { position: { type: "number" } }, until: { position: "$position" } }), "needs min and max"],
  [verb({ until: { current_position: "$position" } }), "needs a required argument position"],
])("a faulty config is refused, with its place and cause: %#", (changes, cause) => {
  expect(() => load(changes)).not.toThrow("secret");
  expect(() => load(changes)).toThrow(cause);
  expect(() => load(changes)).toThrow(/^skillguard\.yaml:\d+:\d+ {2}/);
});

test("a name that objects inherit is an id like any other", () => {
  const { principals } = load({ principals: { constructor: { role: "agent" } } });
  expect([principals.has("constructor"), principals.has("tostring")]).toEqual([true, false]);
});

test("durations need a unit, and may combine several", () => {
  const parsed = ["500ms", "1h30m", "1.5 s", "2w", "30", "s", "-1s", "1x"].map(parseDuration);
  expect(parsed).toEqual([0.5, 5400, 1.5, 1209600, undefined, undefined, undefined, undefined]);
});

test.each([
  ["mon-fri 09:00-17:00", "fri", 9, true],
  ["mon-fri 09:00-17:00", "fri", 17, false],
  ["mon-fri 09:00-17:00", "sat", 12, false],
  ["fri-mon 00:00-24:00", "sun", 23, true],
  ["sun 22:00-06:00", "mon", 5, true],
  ["sun 22:00-06:00", "sun", 5, false],
])("the hours %s on %s at %i: %s", (hours, weekday, hour, within) => {
  expect(withinHours(hours, { weekday, hour, minute: 0 })).toBe(within);
});

test.each([{ verb: "halt" }, { state: "lockd" }])("a kind whose safety move has %j is refused", (mistake) => {
  const { safetyMove } = KINDS.lock;
  vi.spyOn(KINDS.lock, "safetyMove").mockImplementation((device) => ({ ...safetyMove(device), ...mistake }));
  expect(() => loadConfig(JSON.stringify(configWith()), "config")).toThrow(
    "a safety move that none of its verbs makes",
  );
});
