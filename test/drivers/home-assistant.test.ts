import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { factStatus } from "../adapter/fact-status.ts";
import { entity, fakeHomeAssistant, startHubHome, TOKEN } from "../fakes/home-assistant.ts";
import { real } from "../support/adapter-home.ts";
import { runAdapter } from "../support/cli.ts";
import { UNLOCK } from "../support/config.ts";
import { idsOf } from "../support/home.ts";

const LOCK = "lock(front_door)";
const door = (more = {}) => ({ devices: { front_door: real(entity("lock.front", more)) } });
const presence = (id, more = {}) => ({ sensors: { robin: entity(id, { fact: "presence", ...more }) } });

function fail(code, details = {}) {
  throw Object.assign(new Error("it went wrong"), { code, ...details });
}

test("a lock's verbs are its services, and it is confirmed by its state, also when it was there already", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked" });
  const home = await startHubHome(ha, door());
  for (const action of [LOCK, UNLOCK, "unlatch(front_door)"]) expect(await home.outcomeOf(action)).toBe("confirmed");
  expect(ha.calls).toMatchObject(
    ["lock", "unlock", "open"].map((service) => ({ domain: "lock", service, target: { entity_id: "lock.front" } })),
  );
});

test.each([
  ["jams", (ha) => ha.set("lock.front", "jammed"), "failed"],
  ["is refused", () => fail("not_found"), "failed"],
  ["meets an error on its way", () => fail("home_assistant_error"), "unknown"],
  ["drops out", (ha) => ha.set("lock.front", "unavailable"), "unknown"],
  ["loses its connection", (ha) => ha.drop(), "unknown"],
  ["only assumes its state", (ha) => ha.set("lock.front", "unlocked", { assumed_state: true }), "unknown"],
])("an unlock that %s is not confirmed, and not repeated", async (_, react, outcome) => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked" });
  ha.onCall = () => react(ha);
  const home = await startHubHome(ha, door({ confirm_within: "500ms" }));
  expect(await home.outcomeOf(UNLOCK)).toBe(outcome);
  await home.settle();
  expect(ha.calls).toHaveLength(1);
});

test("field case 8: off is no verb of a lock, a note changes no scope, and locking needs nobody there", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "unlocked" });
  const home = await startHubHome(ha, door());
  await home.grant({ scope: [LOCK] });
  expect(idsOf(await home.command("porter", "off(front_door)"))).toEqual(["action"]);
  expect(idsOf(await home.command("porter", UNLOCK, { note: "securing the house" }))).toContain("lease");
  expect((await home.command("porter", LOCK)).outcome).toBe("confirmed");
  expect(ha.calls).toMatchObject([{ service: "lock" }]);
});

test("field case 9: nothing sent has no receipt, and a success with no change of state is unknown and an alert", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "unlocked" });
  ha.onCall = () => {};
  const home = await startHubHome(ha, door({ confirm_within: "500ms" }));
  await expect(home.call("owner", "task.get", { id: "said-so" })).rejects.toMatchObject({ code: "not_found" });
  expect(await home.outcomeOf(LOCK)).toBe("unknown");
  expect(await home.alerts()).toEqual(["unknown front_door"]);
});

test("field case 3: a snapshot after a reconnect has no age, whatever its last_changed says", async () => {
  const ha = await fakeHomeAssistant({ "person.robin": "not_home" });
  const home = await startHubHome(ha, presence("person.robin"));
  ha.set("person.robin", "home");
  expect(await home.obstacles()).toEqual([]);

  await home.pass(400);
  ha.drop();
  for (const state of ["not_home", "home"]) ha.set("person.robin", state);
  expect(await home.obstacles()).toEqual(["fresh"]);
});

test("field case 4: a return from unavailable and a change during start-up are no arrival, and a real one is", async () => {
  const ha = await fakeHomeAssistant({ "person.robin": "home" });
  const home = await startHubHome(ha, presence("person.robin"));
  for (const gap of ["unavailable", "unknown"]) {
    for (const state of ["not_home", gap, "home"]) ha.set("person.robin", state);
    ha.set("person.robin", "home", { battery: gap.length });
    expect(await home.obstacles()).toEqual(["fresh"]);
  }

  ha.phase = "NOT_RUNNING";
  ha.set("person.robin", "not_home");
  ha.drop();
  await expect.poll(() => ha.configReads).toBeGreaterThan(1);
  ha.set("person.robin", "home");
  ha.phase = "RUNNING";
  expect(await home.obstacles()).toEqual(["fresh"]);

  ha.set("person.robin", "Work");
  expect(await home.obstacles()).toEqual(["present"]);
  ha.set("person.robin", "home");
  expect(await home.obstacles()).toEqual([]);
});

test("a button's press is fresh, and the press that it restores after an outage is not", async () => {
  const longAgo = "2026-01-01T00:00:00.000+00:00";
  const ha = await fakeHomeAssistant({ "event.bell": "unavailable" });
  const home = await startHubHome(ha, presence("event.bell"));
  ha.set("event.bell", longAgo, { event_type: "ring" });
  expect(await home.obstacles()).toEqual(["present", "fresh"]);
  ha.set("event.bell", new Date().toISOString(), { event_type: "ring" });
  expect(await home.obstacles()).toEqual([]);
});

test("a generic verb calls its service with bounded arguments, and is confirmed by an attribute", async () => {
  const ha = await fakeHomeAssistant({ "climate.hall": ["heat", { temperature: 18 }] });
  ha.onCall = ({ service_data }) =>
    ha.set("climate.hall", "heat", { temperature: Math.min(service_data.temperature, 22) });
  const args = { temperature: { type: "number", min: 10, max: 24 } };
  const set = {
    service: "climate.set_temperature",
    args,
    data: { hvac_mode: "heat" },
    until: { temperature: "$temperature" },
  };
  const home = await startHubHome(ha, {
    devices: { heating: entity("climate.hall", { kind: "generic", confirm_within: "500ms", verbs: { set } }) },
  });
  await home.install({ action: "set(heating)", lease: "required", owner_override: true });

  for (const args of [{}, { temperature: 25 }, { temperature: 20, entity_id: "lock.front" }]) {
    expect(idsOf(await home.command("owner", "set(heating)", { args }))).toEqual(["args"]);
  }
  expect(await home.outcomeOf("set(heating)", { temperature: 20.5 })).toBe("confirmed");
  expect(ha.calls).toMatchObject([{ service_data: { temperature: 20.5, hvac_mode: "heat" } }]);
  expect(await home.outcomeOf("set(heating)", { temperature: 23 })).toBe("unknown");
});

test("a relock waits for the fact that says that the door is closed", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked", "binary_sensor.door": "on" });
  const sensors = { contact: entity("binary_sensor.door", { fact: "shut", true_when: "off" }) };
  const home = await startHubHome(
    ha,
    { ...door({ relock_after: "20s", door_closed: "shut" }), sensors },
    { facts: { shut: { type: "boolean" } } },
  );
  await home.outcomeOf(UNLOCK);
  await home.pass(20);
  await expect.poll(home.alerts).toEqual(["safety_waiting front_door"]);
  expect(ha.calls).toHaveLength(1);
  ha.set("binary_sensor.door", "off");
  await home.reaches("front_door", "locked");
});

test("a switch with no timer, whose adapter was killed in mid-pulse, is switched off by the gateway", async () => {
  const ha = await fakeHomeAssistant({ "switch.pump": "off" });
  const home = await startHubHome(ha, { remote: true, devices: { lamp: real(entity("switch.pump")) } });
  const first = await runAdapter(home);
  await home.command("owner", "pulse(lamp)", { args: { seconds: 30 } });
  first.child.kill("SIGKILL");
  await home.startAdapter();
  await home.reaches("lamp", "off");
  expect(await home.alerts()).toEqual(["interrupted lamp"]);
});

test("a switch-off that is lost is written again", async () => {
  const ha = await fakeHomeAssistant({ "switch.pump": "off" });
  const obey = ha.onCall;
  ha.onCall = (call) => ha.calls.length !== 2 && obey(call);
  const home = await startHubHome(ha, {
    devices: { lamp: real(entity("switch.pump", { max_on: "200ms", confirm_within: "300ms" })) },
  });
  await home.outcomeOf("on(lamp)");
  await home.reaches("lamp", "off");
  expect(ha.calls.map(({ service }) => service)).toEqual(["turn_on", "turn_off", "turn_off"]);
});

test("a wrong token and a missing entity are said plainly, and a malformed frame harms nothing", async () => {
  const ha = await fakeHomeAssistant();
  const refused = await startHubHome(ha, door(), { token: "stale" });
  expect((await refused.command("owner", UNLOCK)).reason).toContain("it refused the token");

  const home = await startHubHome(ha, door());
  expect((await home.command("owner", UNLOCK)).reason).toContain("lock.front does not exist in Home Assistant");
  for (const frame of [
    "{",
    "7",
    { type: "event" },
    { type: "event", event: { data: { entity_id: "lock.front", new_state: 1 } } },
  ])
    ha.broadcast(frame);
  ha.set("lock.front", "locked");
  await home.reaches("front_door", "locked");
  expect(home.log.lines.filter(({ event }) => event === "link_down")).toEqual([]);
});

test("a door sensor that cannot be heard holds up a relock, and passes no guard", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked", "binary_sensor.door": "off" });
  const sensors = { contact: entity("binary_sensor.door", { fact: "shut", true_when: "off" }) };
  const home = await startHubHome(
    ha,
    { ...door({ relock_after: "20s", door_closed: "shut" }), sensors },
    { facts: { shut: { type: "boolean" } } },
  );
  await home.install({ action: "on(lamp)", guards: [{ field: "state.shut", op: "eq", value: true }] }, "relay");
  await home.outcomeOf(UNLOCK);
  ha.set("binary_sensor.door", "unavailable");
  await home.settle();
  expect(idsOf(await home.command("porter", "on(lamp)"))).toEqual(["sensor"]);
  await home.pass(20);
  await expect.poll(home.alerts).toEqual(["safety_waiting front_door"]);
});

test("after an unknown unlock, the state that Home Assistant still remembers confirms no lock", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked" });
  ha.onCall = () => {};
  const home = await startHubHome(ha, door({ confirm_within: "300ms" }));
  for (const action of [UNLOCK, LOCK]) expect(await home.outcomeOf(action)).toBe("unknown");
});

test("a pulse whose call ends in an error is switched off all the same", async () => {
  const ha = await fakeHomeAssistant({ "switch.pump": "off" });
  const obey = ha.onCall;
  ha.onCall = (call) => obey(call) ?? (call.service === "turn_on" && fail("home_assistant_error"));
  const home = await startHubHome(ha, { devices: { lamp: real(entity("switch.pump")) } });
  await home.outcomeOf("pulse(lamp)", { seconds: 0.2 });
  await expect.poll(() => ha.calls.map(({ service }) => service)).toEqual(["turn_on", "turn_off"]);
});

test("a command to an offline lock costs no use of the lease, and sets no relock", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "unavailable" });
  const home = await startHubHome(ha, door({ relock_after: "5s" }));
  await home.welcome({ uses: 1 });
  expect((await home.command("porter", UNLOCK)).outcome).toBe("failed");
  ha.set("lock.front", "unlocked");
  await home.reaches("front_door", "unlocked");
  await home.pass(10);
  expect((await home.command("porter", UNLOCK)).outcome).toBe("confirmed");
  expect(ha.calls).toMatchObject([{ service: "unlock" }]);
});

test("a lock that stays in unlocking is unknown, and is relocked after a restart", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked" });
  const obey = ha.onCall;
  ha.onCall = (call) => (call.service === "unlock" ? ha.set("lock.front", "unlocking") : obey(call));
  const home = await startHubHome(ha, door({ relock_after: "20s", confirm_within: "300ms" }));
  ha.set("lock.front", "unlocking");
  await home.reaches("front_door", "unknown");
  expect(await home.outcomeOf(UNLOCK)).toBe("unknown");

  await home.restart();
  expect(await home.deviceState("front_door")).toBe("unknown");
  await home.pass(20);
  await home.reaches("front_door", "locked");
});

test("an error from a later step of a template leaves the outcome to the lock, and a missing code is a failure", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked" });
  const home = await startHubHome(ha, door());
  const needsCode = (entity_id) => ({ translation_key: "add_default_code", translation_placeholders: { entity_id } });
  for (const [code, details] of [
    ["service_validation_error", needsCode("lock.other")],
    ["invalid_format"],
    ["unauthorized"],
  ]) {
    ha.set("lock.front", "locked");
    ha.onCall = () => {
      setImmediate(ha.set, "lock.front", "unlocked");
      fail(code, details);
    };
    expect(await home.outcomeOf(UNLOCK), code).toBe("confirmed");
  }

  ha.onCall = () => fail("service_validation_error", needsCode("lock.front"));
  expect(await home.command("owner", LOCK)).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("Give the lock a default code"),
  });
});

test("a refused token is not sent again, a new one is, and a ban is named", async () => {
  const ha = await fakeHomeAssistant({ "lock.front": "locked" });
  const home = await startHubHome(ha, door(), { token: "stale" });
  const reason = async () => (await home.command("owner", LOCK)).reason;
  const writeToken = (token) => writeFileSync(join(home.paths.dir, "token"), token);
  // The file is read at each attempt, so its absence shows that the adapter has come round again.
  rmSync(join(home.paths.dir, "token"));
  await expect.poll(reason).toContain("cannot read token");
  writeToken("stale");
  await expect.poll(reason).toContain("it refused the token");
  expect(ha.failedLogins).toBe(1);

  writeToken(TOKEN);
  await home.reaches("front_door", "locked");
  ha.failedLogins = 5;
  await home.restart();
  expect(await reason()).toContain("banned this address");
});

test("an attribute or entity that has gone, or a state that is no reading, passes no guard until a good one comes", async () => {
  const ha = await fakeHomeAssistant();
  const sensors = {
    probe: entity("sensor.probe", { fact: "heat" }),
    hall: entity("climate.hall", { fact: "warmth", attribute: "now" }),
  };
  const home = await startHubHome(ha, { sensors }, { facts: { heat: { type: "number" }, warmth: { type: "number" } } });
  const garble = (entity_id) =>
    ha.broadcast({ type: "event", event: { data: { entity_id, new_state: { entity_id, state: null } } } });
  const faults = [
    ["heat", () => ha.set("sensor.probe", "None")],
    ["heat", () => ha.remove("sensor.probe")],
    ["heat", () => garble("sensor.probe")],
    ["warmth", () => ha.set("climate.hall", "heat", {})],
    ["warmth", () => ha.set("climate.hall", "heat", { now: null })],
  ];
  for (const [turn, [fact, fault]] of faults.entries()) {
    ha.set("sensor.probe", 19.5, { turn });
    ha.set("climate.hall", "heat", { now: 19.5, turn });
    await expect.poll(() => factStatus(home, fact)).toEqual({ value: 19.5 });
    fault();
    await expect.poll(() => factStatus(home, fact), { message: `${fault}` }).toEqual({ value: 19.5, unheard: true });
  }
});
