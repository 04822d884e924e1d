import { expect, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { DOOR, eveningHome, LOCK, ownPolicy } from "../support/clock-triggers.ts";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";

test("a Skill with no states locks up once a day, on the home's clock, whatever that clock does", async () => {
  const skill = { policies: DOOR, transitions: [{ on: { at: "23:00" }, run: LOCK }] };
  const home = await eveningHome(skill, { timezone: "Europe/London" });
  home.advanceTo("21:59");
  expect(await home.outcomes()).toEqual([]);
  home.advanceTo("22:00");
  expect(await home.outcomes()).toEqual([`${LOCK} confirmed`]);

  await home.install({ ...skill, policies: DOOR.slice(0, 1) });
  home.clock.step(-DAY);
  expect(await home.outcomes()).toHaveLength(1);
  home.clock.step(DAY - HOUR);
  await home.restart();
  home.clock.advance(HOUR);
  expect(await home.outcomes()).toHaveLength(1);

  home.advanceTo("21:59");
  await home.restart(() => home.advanceTo("22:20"));
  expect(await home.outcomes()).toEqual([`${LOCK} confirmed`, `${LOCK} confirmed`]);
  expect(await home.complaints()).toEqual([]);
});

test("a command is dropped if a fact in its transition's if changes before the claim", async () => {
  const away = { field: "state.presence", op: "eq", value: false };
  const isSaturday = { field: "state.clock.weekday", op: "eq", value: "sat" };
  const transitions = [{ on: { at: "23:59" }, if: [away, isSaturday], run: LOCK }];
  const policies = [ownPolicy(LOCK, { expires_after_sec: 300 })];
  const home = await eveningHome({ policies, transitions }, ADAPTER_AWAY);
  async function claimAfter(change) {
    await home.observe("phone", "presence", false);
    home.advanceTo("23:59");
    const { id } = (await home.sent()).at(-1);
    await change();
    return (await home.call("house", "claim", { requester_id: "skill:test", task_id: id })).kind;
  }

  expect(await claimAfter(() => home.observe("phone", "presence", true))).toBe("closed");
  expect(await home.outcomes()).toEqual([`${LOCK} canceled`]);
  // The day that the `if` names is the day of the transition, and midnight may pass before the claim.
  home.clock.advance(6 * DAY);
  expect(await claimAfter(() => home.clock.advance(90))).toBe("granted");
});

test("a condition's no ends the day, even if its id is that of an obstacle that passes", async () => {
  const deny = [{ id: "sensor", field: "state.deny_mode", op: "eq", value: "none" }];
  const transitions = [{ on: { at: "23:00" }, run: UNLOCK }];
  const home = await eveningHome({ policies: [ownPolicy(UNLOCK, { deny })], transitions });
  home.advanceTo("23:00");
  await home.sent();
  await home.observe("owner", "deny_mode", "vacation");
  home.clock.advance(60);
  expect(await home.outcomes()).toEqual([`${UNLOCK} blocked`]);
});
