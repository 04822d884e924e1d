// `discover --write`, called in this process, on a real MQTT broker. test/system/setup.test.ts runs the commands themselves.
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { discover } from "../../services/cli/actions/discover.ts";
import { readConfig } from "../../services/home/config.ts";
import { planConfigEdit } from "../../services/home/config-edit.ts";
import { homeAt } from "../../services/home/layout.ts";
import { STARTER_SKILLS } from "../../services/system/installation.ts";
import { initHome } from "../../services/tools/init.ts";
import { installedSkills } from "../../services/tools/installed-skills.ts";
import { testPolicies } from "../../services/tools/policy/cases.ts";
import { zigbeeLock } from "../fakes/mqtt-devices.ts";
import {
  BLIND,
  CONTACT,
  COORDINATOR,
  DIMMER,
  HOUSE,
  LOCK,
  paired,
  SWITCH,
  thermostat,
} from "../fakes/zigbee-listing.ts";
import { folder } from "../support/files.ts";
import { idsOf, startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";

async function bridgeWith(listing) {
  const broker = await startBroker();
  const peer = await broker.peer();
  const list = (devices, base = "zigbee2mqtt") => peer.say(`${base}/bridge/devices`, devices, true);
  await list(listing);
  const write = async ({ dir }, more = {}) =>
    (await discover({ home: dir, mqtt: broker.url, write: true, json: true, ...more })).json;
  return { broker, list, write };
}

function emptyHome(options = { empty: true }) {
  const home = homeAt(folder());
  initHome(home, options);
  return home;
}

const textOf = (home) => readFileSync(home.config, "utf8");
const skillsIn = (home) =>
  installedSkills(home)
    .map(({ name }) => name)
    .sort();

test("a house is written once, and its Skills are installed only on a yes", async () => {
  const [{ write }, home] = [await bridgeWith(HOUSE), emptyHome()];
  const original = textOf(home);

  expect((await write(home)).skipped).toEqual([{ name: "Coordinator", reason: expect.any(String) }]);
  expect(textOf(home).startsWith(original)).toBe(true);
  const { devices, sensors, facts, groups } = readConfig(home);
  expect([devices.size, sensors.size, groups.size, skillsIn(home)]).toEqual([25, 5, 0, []]);
  expect(facts.get("keypad_action")).toMatchObject({ type: "string", sources: ["keypad_action"] });

  await write(home, { yes: true });
  expect(skillsIn(home)).toEqual(["covers", "lights", "locks", "switches", "thermostats"]);
  expect([...readConfig(home).groups.values()].flat()).toHaveLength(25);

  const written = textOf(home);
  expect(await write(home, { yes: true, mqtt: undefined })).toMatchObject({
    adapters: {},
    skills: [],
    known: { length: 30 },
  });
  expect(textOf(home)).toBe(written);
});

test("a later light joins its group only on a yes, and a group of the owner's own is left alone", async () => {
  const [{ write, list }, home] = [await bridgeWith([paired("Desk", DIMMER)]), emptyHome()];
  const own =
    "groups: { lights: [old] }\nadapters: { house: { devices: { old: { kind: light, driver: simulated } } } }\n";
  writeFileSync(home.config, textOf(home) + own);
  await write(home, { yes: true });
  await list([paired("Desk", DIMMER), paired("Porch", DIMMER)]);

  await write(home);
  expect(parse(textOf(home)).groups).toEqual({ lights: ["old"], lights_2: ["desk"] });
  await write(home, { yes: true });
  expect(parse(textOf(home)).groups).toEqual({ lights: ["old"], lights_2: ["desk", "porch"] });
  expect(skillsIn(home)).toEqual(["lights_2"]);
});

test("a device that is called Lights leaves that name to the group", async () => {
  const [{ write }, home] = [await bridgeWith([paired("Lights", DIMMER)]), emptyHome()];
  await write(home, { yes: true });
  expect(parse(textOf(home)).groups).toEqual({ lights: ["lights_2"] });
});

test("a device that the config has in any form is not added again, and an odd name keeps no other device out", async () => {
  const listing = [paired("Dimmer", DIMMER), paired("Blind", BLIND), paired("Plug #1", SWITCH), paired("Plug", SWITCH)];
  const [{ write, broker }, home] = [await bridgeWith(listing), emptyHome()];
  const devices = {
    a: { kind: "relay", driver: "zigbee2mqtt", name: "Dimmer" },
    b: { kind: "relay", driver: "mqtt", state_topic: "zigbee2mqtt/Blind", command_topic: "zigbee2mqtt/Blind/set" },
  };
  const mqtt = { url: broker.url.replace("127.0.0.1", "localhost") };
  writeFileSync(home.config, `${textOf(home)}adapters: ${JSON.stringify({ shed: { mqtt, devices } })}\n`);

  expect(await write(home)).toMatchObject({
    known: [{ id: "a" }, { id: "b" }],
    skipped: [{ name: "Plug #1", reason: expect.stringContaining("must not hold +, #") }],
  });
  expect([...readConfig(home).devices].map(([id, { adapter }]) => `${adapter} ${id}`)).toEqual([
    "shed a",
    "shed b",
    "shed plug",
  ]);
});

test("a switch that the config reads as evidence is not handed to agents", async () => {
  const [{ write, broker }, home] = [await bridgeWith([paired("Away", SWITCH)]), emptyHome()];
  const sensors = { away: { fact: "away", driver: "zigbee2mqtt", name: "Away", property: "state" } };
  const own = { facts: { away: { type: "boolean" } }, adapters: { house: { mqtt: { url: broker.url }, sensors } } };
  planConfigEdit(home, own).write();
  expect((await write(home, { yes: true })).skipped[0].reason).toContain("it reports the fact away");
  expect(readConfig(home).devices.size).toBe(0);
});

test("a thermostat and its own power switch are two devices", async () => {
  const [{ write }, home] = [await bridgeWith([paired("Floor", SWITCH, thermostat())]), emptyHome()];
  await write(home);
  const kinds = [...readConfig(home).devices].map(([id, { kind }]) => `${id} ${kind}`);
  expect(kinds).toEqual(["floor_power relay", "floor climate"]);
});

test("a second bridge gets an adapter of its own, and a topic with no bridge changes nothing", async () => {
  const [{ write, list }, home] = [await bridgeWith([paired("Plug", SWITCH)]), emptyHome()];
  await write(home);
  const before = textOf(home);
  expect((await write(home, { zigbee2mqttTopic: "barn" })).skipped[0].reason).toContain("barn/bridge/devices");
  expect(textOf(home)).toBe(before);

  await list([paired("Plug", SWITCH), paired("Pump", SWITCH)], "barn");
  expect((await write(home, { zigbee2mqttTopic: "barn" })).skipped[0].reason).toContain("may be the same device");
  expect(readConfig(home).devices.get("pump").adapter).toBe("house_2");
});

test("a new lock does not slip under a Skill that was left from the example home", async () => {
  const [{ write }, home] = [await bridgeWith([paired("Front door", LOCK)]), emptyHome({ empty: false })];
  writeFileSync(home.config, "version: 1\nprincipals: { owner: { role: owner } }\n");
  expect((await write(home)).skills).toEqual([{ name: "locks", devices: ["front_door_2"], installed: false }]);
});

test("hostile names stay text, in the config and in what is printed", async () => {
  const name = 'x" }, evil: { kind: lock \u202e$(rm) *a';
  const listing = [paired(name, SWITCH, CONTACT), { ...COORDINATOR, friendly_name: "a\nversion: 2\u001b[2J" }];
  const [{ write, broker }, home] = [await bridgeWith(listing), emptyHome()];
  const { lines } = await discover({ home: home.dir, mqtt: broker.url });
  expect(lines.join("")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  expect(Object.keys(parse(lines.join("\n")))).toEqual(["facts", "adapters"]);
  await write(home);
  expect([...readConfig(home).devices.values()].map((device) => device.name)).toEqual([name]);
});

test("a running home takes the devices at once, only from an owner, and keeps its config if it refuses them", async () => {
  const { write, list, broker } = await bridgeWith([paired("Back door", LOCK)]);
  await zigbeeLock(broker, "Back door");
  const home = await startHome();
  await expect(write(home.paths, { as: "porter", yes: true })).rejects.toMatchObject({ code: "forbidden" });

  home.edit({ mesh: { sync: "always" } });
  const before = textOf(home.paths);
  await expect(write(home.paths)).rejects.toThrow(/needs a restart.*left as it is/s);
  expect(textOf(home.paths)).toBe(before);

  home.edit({ mesh: { sync: undefined } });
  await write(home.paths, { yes: true });
  expect(JSON.parse(textOf(home.paths)).groups).toEqual({ locks: ["back_door"] });
  expect((await home.command("porter", "lock(back_door)")).decision).toBe("block");
  await home.grant({ scope: ["unlock(locks)"] });
  expect((await home.command("porter", "unlock(back_door)", { wait: false })).decision).toBe("hold");
  expect((await home.command("owner", "unlock(back_door)")).outcome).toBe("confirmed");

  await list([paired("Back door", LOCK), paired("Side door", LOCK), paired("Desk", DIMMER)]);
  await home.restart(() => write(home.paths, { yes: true }));
  expect((await home.audit({ kind: "started" })).at(-1).after_clean_stop).toBe(true);
  const failuresOf = async (action) => idsOf(await home.command("porter", action, { dryRun: true }));
  expect(await failuresOf("on(desk)"), "a Skill can be installed while the home is stopped").toEqual(["lease"]);
  expect(await failuresOf("unlock(side_door)"), "a new member widens no lease").toEqual(["lease"]);
});

test("an edit keeps the file's link, mode, mark and line endings", () => {
  const home = emptyHome();
  const target = join(folder(), "real.yaml");
  const original = `\ufeff${textOf(home).replaceAll("\n", "\r\n")}`;
  renameSync(home.config, target);
  writeFileSync(target, original);
  chmodSync(target, 0o640);
  symlinkSync(target, home.config);

  planConfigEdit(home, { facts: { away: { type: "boolean", sources: ["owner"] } } }).write();
  expect(textOf(home)).toBe(`${original}\r\nfacts:\r\n  away: { type: boolean, sources: [ owner ] }\r\n`);
  expect([lstatSync(home.config).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
  expect(readdirSync(join(target, ".."))).toEqual(["real.yaml"]);
});

test("an edit is refused if its result is invalid, or if the file has changed meanwhile", () => {
  const home = emptyHome();
  expect(() => planConfigEdit(home, { groups: { doors: ["nothing"] } })).toThrow("would not be valid");
  const edit = planConfigEdit(home, { principals: { sam: { role: "owner" } } });
  const theirs = `${textOf(home)}# typed just now\n`;
  writeFileSync(home.config, theirs);
  expect(edit.write).toThrow("has just changed it");
  expect(textOf(home)).toBe(theirs);
});

test("the cases of every starter Skill pass, and leave no predicate untested", () => {
  const { results, untested } = testPolicies([STARTER_SKILLS]);
  expect(new Set(results.map(({ file }) => file)).size).toBe(readdirSync(STARTER_SKILLS).length);
  expect([results.filter(({ passed }) => !passed), untested]).toEqual([[], []]);
});
