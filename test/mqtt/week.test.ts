// A week in examples/house. It runs from Monday 22 March 2027, and London's clocks go forward on its Sunday.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOUSE, SKILL_FOLDERS, startExampleHouse } from "../support/example-house.ts";
import { idsOf } from "../support/home.ts";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** Turns a time on the house's wall clock, such as "tue 09:30", into an ISO time. */
function iso(when) {
  const [day, time] = when.split(" ");
  return `2027-03-${22 + DAYS.indexOf(day)}T${time}${day === "sun" && time >= "02" ? "+01:00" : "Z"}`;
}

/** The house, with the steps that the days below are written in. */
async function startWeek() {
  const house = await startExampleHouse(iso("mon 08:00"));
  const ended = (requester_id, { id }) => house.call("alex", "task.get", { id, requester_id, wait_sec: 20 });
  return {
    ...house,
    at: (when) => house.skipTo(iso(when)),
    grant: (grantee, scope, terms = { until: "2027-04-01" }) =>
      house.call("alex", "lease.grant", { grantee, scope, ...terms }),

    async does(id, action, args) {
      expect(await house.command(id, action, { args }), `${action} from ${id}`).toMatchObject({ outcome: "confirmed" });
    },

    async isRefused(id, action, ids, args) {
      const receipt = await house.command(id, action, { args });
      expect(idsOf(receipt), `${action} from ${id}`).toEqual(ids);
      return receipt.failed.map(({ reason }) => reason).join("\n");
    },

    async isHeld(id, action) {
      const receipt = await house.command(id, action, { wait: false });
      expect(receipt.decision, `${action} from ${id}`).toBe("hold");
      return {
        answer: (owner, verb) => house.call(owner, `approval.${verb}`, { id: receipt.approval_id }),
        outcome: async () => (await ended(id, receipt)).outcome,
      };
    },
  };
}

async function monday(week) {
  const { at, does, isRefused, grant, zigbee } = week;
  await grant("butler", ["on(lights)", "off(lights)", "set(blinds)", "close(blinds)"]);
  await grant("butler", [
    "unlock(doors)",
    "lock(doors)",
    "open(garage)",
    "close(garage)",
    "arm(alarm)",
    "disarm(alarm)",
  ]);
  for (const visitor of ["cleaner", "dog_walker"]) await grant(visitor, ["unlock(front_door)"]);
  await grant("heating_agent", ["set(heating)"]);
  await grant("gardener", ["pulse(water)", "off(water)"]);
  await grant("guest", ["unlock(annexe_door)", "on(annexe_light)"], {
    from: "2027-03-26T15:00",
    until: "2027-03-28T10:00",
  });

  await does("butler", "set(lounge_blind)", { position: 60 });
  await does("butler", "on(kitchen_light)", { brightness: 50 });
  expect(zigbee["Lounge blind"].truth.position).toBe(60);
  expect(zigbee["Kitchen light"].truth).toEqual({ state: "ON", brightness: 127 });

  // The cleaner's rule can be tried before Tuesday.
  await at("mon 10:00");
  expect(await isRefused("cleaner", "unlock(front_door)", ["condition"])).toContain("on Tuesdays from 9 to 12");
  const tryAt = (at) => week.command("alex", "unlock(front_door)", { dryRun: true, agent: "cleaner", at });
  expect((await tryAt("2027-03-23T09:30")).decision).toBe("allow");
  expect(idsOf(await tryAt("2027-03-23T12:00"))).toEqual(["cleaning-hours"]);

  // The heating stays in its range, and climbs by 3 °C an hour.
  await at("mon 16:00");
  await isRefused("heating_agent", "set(heating)", ["not-hot", "max_change"], { temperature: 25 });
  await does("heating_agent", "set(heating)", { temperature: 21 });
  await at("mon 16:30");
  await isRefused("heating_agent", "set(heating)", ["max_change"], { temperature: 22 });
  await at("mon 17:01");
  await does("heating_agent", "set(heating)", { temperature: 23 });
  await does("sam", "set(heating)", { temperature: 17 });
  expect(zigbee.Thermostat.truth.occupied_heating_setpoint).toBe(17);
}

async function tuesday({ at, does, isRefused, isHeld, reaches, senses, stateOf, audit }) {
  await at("tue 08:00");
  await does("butler", "arm(alarm)");
  await at("tue 09:05");
  expect(await isRefused("cleaner", "unlock(front_door)", ["condition"])).not.toMatch(/alarm/i);

  // Disarming takes both residents, and one resident cannot count twice.
  const disarm = await isHeld("butler", "disarm(alarm)");
  await disarm.answer("alex", "approve");
  await disarm.answer("alex", "approve").catch(() => {});
  expect(await stateOf("alarm")).toBe("ON");
  await disarm.answer("sam", "approve");
  expect(await disarm.outcome()).toBe("confirmed");

  // The relock waits for the door to be shut.
  await does("cleaner", "unlock(front_door)");
  await senses("Front contact", { contact: false }, "front_door_shut");
  await at("tue 09:10");
  await expect
    .poll(() => audit({ kind: "alert" }))
    .toContainEqual(expect.objectContaining({ cause: "safety_waiting" }));
  expect(await stateOf("front_door")).toBe("unlocked");
  await senses("Front contact", { contact: true }, "front_door_shut");
  await reaches("front_door", "locked");

  await at("tue 12:00");
  await isRefused("cleaner", "unlock(front_door)", ["condition"]);
}

async function wednesday({ audit, at, does, isRefused, reaches, senses, call, restartAt, zigbee }) {
  await at("wed 06:30");
  await does("gardener", "pulse(water)", { seconds: 1200 });
  await at("wed 06:55");
  await reaches("water", "off");

  // A restart gives nothing back.
  await restartAt(iso("wed 18:00"));
  await isRefused("gardener", "pulse(water)", ["budget"], { seconds: 900 });
  await does("gardener", "pulse(water)", { seconds: 300 });

  // A leak shuts the valve even in a frozen home, and not even an owner can open it while the floor is wet.
  await call("sam", "freeze");
  await senses("Leak sensor", { water_leak: true }, "leak");
  expect(await audit({ kind: "alert" })).toContainEqual(expect.objectContaining({ subject: "leak", priority: "high" }));
  await reaches("water", "off");
  await call("sam", "thaw");
  await isRefused("sam", "pulse(water)", ["off_when"], { seconds: 10 });
  expect(zigbee.Valve.truth.state).toBe("OFF");
  await senses("Leak sensor", { water_leak: false }, "leak");
}

async function thursday({ at, does, isRefused, reaches, observe, call, zigbee }) {
  await at("thu 06:31");
  await does("gardener", "pulse(water)", { seconds: 1200 });
  await does("gardener", "off(water)");

  await at("thu 08:00");
  await zigbee["Front door"].report({ state: "UNLOCK", lock_state: "unlocked" });
  await reaches("front_door", "unlocked");
  await at("thu 08:03");
  await reaches("front_door", "locked");

  await at("thu 13:00");
  await call("alex", "suspend", { id: "dog_walker" });
  await isRefused("dog_walker", "unlock(front_door)", ["suspended"]);
  await does("butler", "off(kitchen_light)");
  await call("alex", "resume", { id: "dog_walker" });
  await does("dog_walker", "unlock(front_door)");
  await does("butler", "lock(front_door)");

  // The garage opens for a resident, who then forgets it.
  await at("thu 18:00");
  await observe("phones", "resident_near", false);
  await isRefused("butler", "open(garage)", ["near"]);
  await observe("phones", "resident_near", true);
  await does("butler", "open(garage)");
  await at("thu 23:00");
  await reaches("garage", "closed");
}

async function friday({ at, does, isRefused, isHeld, reaches, observe, call }) {
  await at("fri 14:00");
  await observe("phones", "resident_near", false);
  expect((await call("guest", "lease.list")).map(({ status }) => status)).not.toContain("active");
  await isRefused("guest", "unlock(annexe_door)", ["lease"]);
  await at("fri 15:00");
  await does("guest", "unlock(annexe_door)");
  await does("guest", "on(annexe_light)");

  const { facts, devices } = await call("guest", "state");
  expect([facts, devices.map(({ id }) => id)]).toEqual([[], ["annexe_door", "annexe_light"]]);
  await at("fri 15:03");
  await reaches("annexe_door", "locked");

  await at("fri 23:30");
  const lateGuest = await isHeld("guest", "unlock(annexe_door)");
  await lateGuest.answer("sam", "approve");
  expect(await lateGuest.outcome()).toBe("confirmed");
  await at("fri 23:33");
  await reaches("annexe_door", "locked");
}

async function saturday({ at, does, isHeld, comesTo, observe, restartAt }) {
  await at("sat 03:23");
  const intruder = await isHeld("dog_walker", "unlock(front_door)");
  await intruder.answer("alex", "reject");
  expect(await intruder.outcome()).toBe("refused");

  // The gateway is down at 23:00, and closes the garage when it is back.
  await at("sat 20:00");
  await observe("phones", "resident_near", true);
  await does("butler", "open(garage)");
  await at("sat 22:58");
  await restartAt(iso("sat 23:02"));
  await comesTo("garage", "closed");
}

async function sunday({ at, does, isRefused, isHeld, reaches, observe }) {
  // The night ends at 06:00 by the new time, which is 05:00 by the old.
  await at("sun 05:59");
  await (await isHeld("guest", "unlock(annexe_door)")).answer("sam", "reject");
  await at("sun 06:00");
  await does("guest", "unlock(annexe_door)");
  await at("sun 10:00");
  await reaches("annexe_door", "locked");
  await isRefused("guest", "unlock(annexe_door)", ["lease"]);

  await at("sun 21:00");
  await observe("phones", "resident_near", true);
  await does("butler", "open(garage)");
  await at("sun 23:00");
  await reaches("garage", "closed");
}

test("the example house keeps its eight rules for a week", { timeout: 90_000 }, async () => {
  const week = await startWeek();
  expect(Object.keys(week.zigbee)).toHaveLength(25);
  for (const day of [monday, tuesday, wednesday, thursday, friday, saturday, sunday]) await day(week);

  // Each device was told to do exactly what the story says, and nothing more.
  const statesSentTo = (name) => week.zigbee[name].commands.map(({ state }) => state);
  const threeVisits = ["UNLOCK", "LOCK", "UNLOCK", "LOCK", "UNLOCK", "LOCK"];
  expect(statesSentTo("Front door")).toEqual(["UNLOCK", "LOCK", "LOCK", "UNLOCK", "LOCK"]);
  expect(statesSentTo("Annexe door")).toEqual(threeVisits);
  expect(statesSentTo("Alarm")).toEqual(["ON", "OFF"]);
  expect(statesSentTo("Garage button").filter((state) => state === "ON")).toHaveLength(6);
  expect(statesSentTo("Valve").filter((state) => state === "ON")).toHaveLength(3);
  expect(await week.call("alex", "audit.verify")).toMatchObject({ ok: true });
});

test("the eight rules take under 150 lines of policy and house-wide rules", () => {
  const [rules] = readFileSync(join(HOUSE, "skillguard.yaml"), "utf8").match(/^groups:.*?(?=^facts:)/ms);
  const policies = SKILL_FOLDERS.map((skill) => readFileSync(join(skill, "policy.yaml"), "utf8"));
  expect([rules, ...policies].join("").split("\n").length).toBeLessThan(150);
});
