import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { entity } from "../fakes/home-assistant.ts";
import { real, startHomeWithAdapter } from "../support/adapter-home.ts";
import { skillguard } from "../support/cli.ts";
import { UNLOCK } from "../support/config.ts";
import { installHomeAssistant, realHomeAssistant } from "./home-assistant.ts";

beforeAll(installHomeAssistant);

const LOCK = "lock(front_door)";
const forOwners = (...actions) => ({
  policies: actions.map((action) => ({ action, lease: "required", owner_override: true })),
});

async function siteOn(ha, section) {
  const marker = {
    settings: entity("input_number.marker"),
    report: (value) => ha.call("input_number.set_value", "input_number.marker", { value }),
  };
  const site = await startHomeWithAdapter(
    { home_assistant: { url: ha.url, token_file: "token" }, ...section },
    { marker, files: { token: ha.token } },
  );
  await site.settle();
  return site;
}

test("a press of the bell and a lease open a lock, which is then relocked", async () => {
  const ha = await realHomeAssistant();
  const site = await siteOn(ha, {
    devices: { front_door: real(entity("lock.templated", { relock_after: "20s" })) },
    sensors: { bell: entity("input_button.bell", { fact: "presence" }) },
  });
  expect(await site.obstacles()).toEqual(["present", "fresh"]);
  expect(await site.outcomeOf(LOCK), "it was locked already").toBe("confirmed");

  await ha.call("input_button.press", "input_button.bell");
  await site.settle();
  expect((await site.command("porter", UNLOCK)).outcome).toBe("confirmed");
  expect(await site.outcomeOf("unlatch(front_door)"), "it has no latch").toBe("failed");
  await site.pass(20);
  await site.reaches("front_door", "locked");

  await ha.call("lock.unlock", "lock.templated");
  await expect.poll(site.alerts).toEqual(["failed front_door", "unexpected_move front_door"]);
});

test("the demo's slow and jamming locks, a pulse, a cover and a thermostat, configured by discover", async () => {
  const ha = await realHomeAssistant();
  const site = await siteOn(ha, { devices: { lamp: real(entity("input_boolean.pump", { max_on: "1m" })) } });
  await site.reload(parse((await skillguard("discover", "--home", site.paths.dir)).stdout));
  const expected = {
    "unlatch(openable_lock)": "confirmed",
    "lock(poorly_installed_door)": "failed",
    "open(garage_door)": "confirmed",
    "close(hall_window)": "confirmed",
  };
  await site.install(forOwners(...Object.keys(expected), "set(hvac)"));
  const outcomes = await Promise.all(
    Object.keys(expected).map(async (action) => [action, await site.outcomeOf(action)]),
  );
  expect(Object.fromEntries(outcomes)).toEqual(expected);
  expect(await site.outcomeOf("set(hvac)", { temperature: 19.5 })).toBe("confirmed");

  expect(await site.outcomeOf("pulse(lamp)", { seconds: 0.5 })).toBe("confirmed");
  await site.reaches("lamp", "off");
  expect(await site.alerts()).toEqual(["failed poorly_installed_door"]);
});

test.each(["metric", "us_customary"])(
  "the demo's covers, lights and thermostats, with %s units",
  async (unit_system) => {
    const ha = await realHomeAssistant({ unit_system });
    const devices = {
      window: entity("cover.hall_window", { kind: "cover" }),
      garage: entity("cover.garage_door", { kind: "cover" }),
      bed: entity("light.bed_light", { kind: "light" }),
      hvac: entity("climate.hvac", { kind: "climate" }),
      heat_pump: entity("climate.heatpump", { kind: "climate", unit: "°F" }),
      ecobee: entity("climate.ecobee", { kind: "climate" }),
    };
    const commands = [
      ["set(window)", { position: 30 }, "confirmed"],
      ["open(garage)", {}, "confirmed"],
      ["set(garage)", { position: 30 }, "failed"],
      ["on(bed)", { brightness: 40 }, "confirmed"],
      ["set(hvac)", { temperature: 19.5 }, "confirmed"],
      ["set(heat_pump)", { temperature: 71 }, "confirmed"],
      ["set(ecobee)", { temperature: 20 }, "failed"],
    ];
    const site = await siteOn(ha, { devices });
    await site.install(forOwners(...commands.map(([action]) => action), "open(window)", "stop(window)", "off(bed)"));
    for (const [action, args, outcome] of commands) expect(await site.outcomeOf(action, args), action).toBe(outcome);

    const valuesOf = async (id) =>
      (await site.call("owner", "state")).devices.find((device) => device.id === id).values;
    expect(await valuesOf("bed")).toEqual({ brightness: 40 });
    expect((await valuesOf("hvac")).temperature).toBeCloseTo(19.5, 0);
    expect(await site.outcomeOf("off(bed)")).toBe("confirmed");

    const opening = site.outcomeOf("open(window)");
    await site.reaches("window", "moving");
    expect([await site.outcomeOf("stop(window)"), await opening]).toEqual(["confirmed", "failed"]);
    expect((await valuesOf("window")).position).toBeLessThan(100);
    expect(await site.alerts()).toEqual(["failed garage", "failed ecobee"]);
  },
);

test("across a restart, commands fail at once and nothing that it restores or sees while starting is fresh", async () => {
  const ha = await realHomeAssistant();
  const site = await siteOn(ha, {
    devices: { front_door: real(entity("lock.templated")) },
    sensors: {
      motion: entity("input_boolean.motion", { fact: "presence" }),
      bell: entity("input_button.bell", { fact: "presence" }),
    },
  });
  await ha.call("input_button.press", "input_button.bell");
  await site.settle();
  await site.pass(60);
  await ha.stop();
  await site.reaches("front_door", "offline");
  expect(await site.outcomeOf(UNLOCK)).toBe("failed");

  await ha.launch();
  await expect
    .poll(async () => (await site.command("owner", UNLOCK)).reason, { interval: 250 })
    .toContain("is starting");
  await ha.call("input_boolean.turn_on", "input_boolean.motion");
  ha.finishStarting();
  expect(await site.obstacles()).toEqual(["fresh"]);
  expect(await site.deviceState("front_door")).toBe("locked");

  for (const verb of ["off", "on"]) await ha.call(`input_boolean.turn_${verb}`, "input_boolean.motion");
  expect(await site.obstacles()).toEqual([]);
});

test("a wrong token is said plainly", async () => {
  const { url } = await realHomeAssistant();
  const section = {
    home_assistant: { url, token_file: "token" },
    devices: { front_door: real(entity("lock.templated")) },
  };
  const site = await startHomeWithAdapter(section, { files: { token: "wrong" } });
  await expect.poll(async () => (await site.command("owner", UNLOCK)).reason).toContain("it refused the token");
});
