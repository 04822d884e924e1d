import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadAdapterConfig, loadConfig } from "../../core/config/load.ts";
import { actionsIn } from "../../core/devices/verbs.ts";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { textsLike, typosIn } from "./mutants.ts";
import { parsedOrRefused, runs, TIME_LIMIT } from "./runs.ts";

const SHED = {
  mqtt: { url: "mqtt://127.0.0.1:1883", username: "shed", password_env: "MQTT_PASSWORD" },
  home_assistant: { url: "http://127.0.0.1:8123", token_file: "token" },
  devices: {
    door: { kind: "lock", driver: "zigbee2mqtt", name: "Door", relock_after: "30s", door_closed: "closed" },
    back: { kind: "lock", driver: "nuki", id: "2BB28570", confirm_within: "20s" },
    hatch: { kind: "lock", driver: "mqtt", state_topic: "a", command_topic: "b", commands: { lock: 1, unlock: 0 } },
    gate: { kind: "relay", driver: "tasmota", topic: "gate", max_on: "5s", pulse_for: "1s" },
    pump: { kind: "relay", driver: "shelly", url: "http://127.0.0.1:8080", channel: 1 },
    bell: { kind: "relay", driver: "gpio", chip: "gpiochip0", line: 17, active: "low", max_on: "2s" },
    lamp: { kind: "relay", driver: "home_assistant", entity: "light.lamp" },
  },
  sensors: {
    contact: { fact: "closed", driver: "zigbee2mqtt", name: "Contact", property: "contact", true_when: [true] },
    meter: { fact: "tank.level", driver: "mqtt", state_topic: "tank", silent_after: "1h" },
  },
};

const FULL_CONFIG = {
  version: 1,
  timezone: "Europe/Paris",
  http: { listen: "[::1]:8470", hosts: ["localhost"] },
  mesh: { url: ["nats://127.0.0.1:4222"], replicas: 1, sync: "always" },
  limits: { max_hops: 4, hold_for: "5m", requests_per_sec: 50 },
  audit: { keep_for: "30d", max_mb: 64 },
  principals: { owner: { role: "owner" }, coder: { role: "host" }, porter: { role: "agent", host: "coder" } },
  facts: {
    closed: { type: "boolean", sources: ["contact"] },
    "tank.level": { type: "number", initial: 0, sources: ["meter"] },
    guests: { type: "list", initial: [], sources: ["owner"] },
  },
  adapters: { shed: { remote: true, ...SHED } },
};

const NAMES_THE_PLACE = /^skillguard\.yaml:\d+:\d+ {2}\S/;

test("any text is a config, or is refused with a line and a cause", TIME_LIMIT, () => {
  const load = (text) => loadConfig(text, "skillguard.yaml");
  const samples = [parse(EXAMPLE_CONFIG), FULL_CONFIG];
  const results = new Set();
  for (const sample of samples) load(stringify(sample));

  const property = fc.property(fc.oneof(textsLike(samples, stringify), typosIn([EXAMPLE_CONFIG])), (text) => {
    const config = parsedOrRefused(load, text, NAMES_THE_PLACE);
    results.add(config ? "loaded" : "refused");
    if (!config) return;
    expect(config.owners).not.toEqual([]);
    for (const action of actionsIn(config.devices)) expect(action).toMatch(/^[\w-]+\([\w-]+\)$/);
  });
  fc.assert(property, runs(120));
  expect(results).toEqual(new Set(["loaded", "refused"]));
});

test("any text is an adapter's own section, or is refused with a line and a cause", TIME_LIMIT, () => {
  const load = (text) => loadAdapterConfig(text, "skillguard.yaml", "shed");
  expect(load(stringify(SHED)).devices.size).toBe(7);
  const property = fc.property(
    textsLike([SHED], stringify),
    (text) => void parsedOrRefused(load, text, NAMES_THE_PLACE),
  );
  fc.assert(property, runs(40));
});
