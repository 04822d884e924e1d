import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { DOOR, eveningHome, LOCK, ownPolicy } from "../support/clock-triggers.ts";
import { ADAPTER_AWAY, devices, simulated, UNLOCK } from "../support/config.ts";

const at = (time, run, more = {}) => ({ on: { at: time }, run, ...more });
const AWAY = { field: "state.presence", op: "eq", value: false };
const NIGHTLY = { policies: DOOR, transitions: [at("23:00", LOCK)] };

test("a command that a restart catches before its claim is sent again, and moves the door once", async () => {
  const home = await eveningHome(NIGHTLY, ADAPTER_AWAY);
  home.advanceTo("23:00");
  expect(await home.sent()).toHaveLength(1);
  await home.restart();
  await home.startAdapter();
  expect(await home.outcomes()).toEqual([`${LOCK} expired`, `${LOCK} confirmed`]);
  expect([home.moves(), await home.complaints()]).toEqual([[LOCK], []]);
});

test("a command that was claimed before a restart is not sent again", async () => {
  const home = await eveningHome(NIGHTLY, ADAPTER_AWAY);
  home.advanceTo("23:00");
  const [{ id }] = await home.sent();
  expect((await home.call("house", "claim", { requester_id: "skill:test", task_id: id })).kind).toBe("granted");
  await home.restart();
  expect(await home.outcomes()).toEqual([`${LOCK} unknown`]);
});

test("a missed lock is caught up for hours, and a missed unlock only for minutes", async () => {
  const home = await eveningHome({ policies: DOOR, transitions: [at("23:00", LOCK), at("07:00", UNLOCK)] });
  await home.restart(() => home.advanceTo("03:00"));
  expect(await home.outcomes()).toEqual([`${LOCK} confirmed`]);
  await home.restart(() => home.advanceTo("07:11"));
  expect(await home.outcomes()).toHaveLength(1);
  expect(await home.complaints()).toEqual([expect.stringMatching(/unlock.*was due at 07:00.*too late/)]);
});

test("a time that a wrong clock jumped over still fires once the clock is put right", async () => {
  const home = await eveningHome(NIGHTLY);
  home.clock.step(12 * HOUR);
  expect(await home.outcomes()).toEqual([]);
  home.clock.step(-12 * HOUR);
  home.advanceTo("23:00");
  expect(await home.outcomes()).toEqual([`${LOCK} confirmed`]);
});

test("nothing fires until the clock has synchronised, and setting the clock repeats nothing", async () => {
  const home = await eveningHome(NIGHTLY);
  async function bootBehind() {
    await home.restart(() => {
      home.clock.isSynchronised = false;
      home.clock.step(-400 * DAY);
    });
    const before = (await home.outcomes()).length;
    home.clock.step(400 * DAY);
    home.clock.isSynchronised = true;
    return [before, (await home.outcomes()).length];
  }
  home.advanceTo("22:59");
  home.clock.isSynchronised = false;
  home.advanceTo("23:00");
  expect(await bootBehind()).toEqual([0, 1]);
  expect(await bootBehind()).toEqual([1, 1]);
});

test("a Skill fires for no time before its installation, even if the clock is then set back", async () => {
  const home = await eveningHome({ policies: DOOR, transitions: [at("19:55", LOCK)] });
  expect(await home.outcomes()).toEqual([]);
  home.clock.step(-90 * DAY);
  expect(await home.outcomes()).toEqual([]);
  home.advanceTo("19:55");
  expect([await home.outcomes(), await home.complaints()]).toEqual([[`${LOCK} confirmed`], []]);
});

test("an if that is in doubt waits and writes nothing, and an if that is false ends the day", async () => {
  const home = await eveningHome({ policies: DOOR, transitions: [at("23:00", LOCK, { if: [AWAY] })] });
  const db = new Sqlite(home.paths.store, { readonly: true });
  onTestFinished(() => void db.close());
  home.advanceTo("23:00");
  expect(await home.outcomes()).toEqual([]);
  expect(db.prepare("SELECT * FROM clock_triggers").all()).toEqual([]);
  await home.pass(180);
  await expect.poll(home.complaints).toEqual([expect.stringContaining("cannot be judged: presence is not known")]);
  await home.observe("phone", "presence", false);
  expect(await home.outcomes()).toEqual([`${LOCK} confirmed`]);

  await home.observe("phone", "presence", true);
  home.advanceTo("23:00");
  await home.sent();
  await home.observe("phone", "presence", false);
  expect(await home.outcomes()).toHaveLength(1);
});

test("a guard's no is final and is reported, unless the guard only lacked a report", async () => {
  const home = await eveningHome({ policies: [{ action: LOCK, guards: [AWAY] }], transitions: [at("23:00", LOCK)] });
  home.advanceTo("23:00");
  await home.sent();
  await home.observe("phone", "presence", false);
  await home.pass(30);
  expect(await home.outcomes()).toEqual([`${LOCK} blocked`, `${LOCK} confirmed`]);

  await home.observe("phone", "presence", true);
  home.advanceTo("23:00");
  await home.sent();
  await home.observe("phone", "presence", false);
  home.clock.advance(HOUR);
  expect([(await home.outcomes()).length, (await home.complaints()).length]).toEqual([3, 1]);
});

test("a trigger waits out a short cooldown in silence, and a freeze with an alert", async () => {
  const home = await eveningHome({ ...NIGHTLY, policies: [ownPolicy(LOCK, { cooldown_sec: 80 })] });
  home.advanceTo("22:59");
  await home.command("owner", LOCK);
  home.advanceTo("23:00");
  await home.sent();
  await home.pass(30);
  expect([await home.outcomes(), await home.complaints()]).toEqual([[`${LOCK} blocked`, `${LOCK} confirmed`], []]);

  await home.call("owner", "freeze");
  home.advanceTo("23:00");
  await home.sent();
  await home.call("owner", "thaw");
  await home.pass(30);
  expect((await home.outcomes()).slice(2)).toEqual([`${LOCK} blocked`, `${LOCK} confirmed`]);
  expect(await home.complaints()).toEqual([expect.stringContaining("froze the home")]);
});

test("a trigger that still waits is given up when a later one moves its device", async () => {
  const transitions = [at("22:30", "on(lamp)", { if: [AWAY] }), at("23:00", "off(lamp)")];
  const home = await eveningHome({
    policies: ["on(lamp)", "off(lamp)"].map((action) => ownPolicy(action)),
    transitions,
  });
  home.advanceTo("23:00");
  await home.outcomes();
  await home.observe("phone", "presence", false);
  expect(await home.outcomes()).toEqual(["off(lamp) confirmed"]);
});

test("an owner's rejection ends the day", async () => {
  const policy = { action: LOCK, guards: [AWAY], approval: "required" };
  const home = await eveningHome({ policies: [policy], transitions: [at("23:00", LOCK)] });
  await home.observe("phone", "presence", false);
  home.advanceTo("23:00");
  await home.sent();
  const [{ id }] = await home.call("owner", "approval.list");
  await home.call("owner", "approval.reject", { id });
  await home.pass(60);
  expect(await home.outcomes()).toEqual([`${LOCK} refused`]);
});

test("all the transitions of one time are judged in the same state, and none cancels another", async () => {
  const home = await eveningHome({
    states: ["day", "night"],
    initial: "day",
    policies: [ownPolicy(LOCK, { to: "night" }), ownPolicy("off(lamp)")],
    transitions: [
      at("23:00", LOCK, { from: "day" }),
      at("23:00", "off(lamp)", { from: "day" }),
      { from: "day", on: { at: "23:00" }, to: "night" },
      { from: "night", on: { at: "23:00" }, to: "day" },
    ],
  });
  home.advanceTo("23:00");
  expect(await home.outcomes()).toEqual([`${LOCK} confirmed`, "off(lamp) confirmed"]);
  expect(await home.state()).toBe("night");
  home.advanceTo("23:00");
  expect([(await home.outcomes()).length, await home.state()]).toEqual([2, "day"]);
});

test.each([
  [undefined, "confirmed", "shut"],
  ["jam", "failed", "open"],
])("one transition locks a group of doors, of which one has the fault %s", async (fault, outcome, state) => {
  const doors = devices({ back_door: simulated("lock", { fault }), side_door: simulated("lock") });
  const skill = {
    states: ["open", "shut"],
    initial: "open",
    policies: [ownPolicy("lock(doors)")],
    transitions: [{ from: "open", on: { fact: "presence", value: false }, run: "lock(doors)", to: "shut" }],
  };
  const home = await eveningHome(skill, { ...doors, groups: { doors: ["front_door", "back_door", "side_door"] } });
  await home.observe("phone", "presence", false);
  expect(await home.outcomes()).toEqual([
    `${LOCK} confirmed`,
    `lock(back_door) ${outcome}`,
    "lock(side_door) confirmed",
  ]);
  expect(await home.state()).toBe(state);
});

test("if chooses among the transitions of a fact or an outcome, and holds a timer back", async () => {
  const mode = (value) => [{ field: "state.deny_mode", op: "eq", value }];
  const isLocked = [{ field: "state.devices.front_door", op: "eq", value: "locked" }];
  const home = await eveningHome({
    states: ["idle", "dark", "locked"],
    initial: "idle",
    policies: DOOR,
    transitions: [
      { on: { fact: "presence" }, if: mode("vacation"), run: UNLOCK },
      { on: { fact: "presence" }, to: "dark" },
      { from: "dark", on: { after_sec: 1 }, if: mode("lockdown"), run: LOCK },
      { on: { action: LOCK, outcome: "confirmed" }, if: isLocked, to: "locked" },
    ],
  });
  await home.command("owner", UNLOCK);
  await home.observe("phone", "presence", true);
  expect([await home.outcomes(), await home.state()]).toEqual([[], "dark"]);
  await home.observe("owner", "deny_mode", "lockdown");
  expect([await home.outcomes(), await home.state()]).toEqual([[`${LOCK} confirmed`], "locked"]);
});
