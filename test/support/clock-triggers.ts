import { expect } from "vitest";
import { DAY } from "../../core/base/time.ts";
import { UNLOCK } from "./config.ts";
import { startHome } from "./home.ts";

export const LOCK = "lock(front_door)";
export const ownPolicy = (action, more = {}) => ({
  action,
  lease: "required",
  owner_override: true,
  skill_override: true,
  ...more,
});
export const DOOR = [ownPolicy(LOCK), ownPolicy(UNLOCK)];

const TICKER = {
  states: ["waiting", "done"],
  initial: "done",
  transitions: [{ from: "waiting", on: { after_sec: 1 }, to: "done" }],
};

/** A home whose Skill `test` was installed at 20:00 UTC on 1 June 2030. */
export async function eveningHome(skill, changes = {}) {
  const home = await startHome(changes, { skills: [] });
  home.clock.step(Date.parse("2030-06-01T20:00Z") / 1000 - home.clock.now());
  await home.install(skill);
  await home.install(TICKER, "ticker");
  const stateOf = async (wanted) => (await home.call("owner", "skill.list")).find(({ name }) => name === wanted).state;

  /** Lets time pass until the next time that a UTC clock shows `time`. */
  function advanceTo(time) {
    const wanted = Date.parse(`1970-01-01T${time}Z`) / 1000;
    home.clock.advance((wanted - (home.clock.now() % DAY) + DAY) % DAY);
  }

  /** Waits until the gateway has looked at its timers, and returns what the Skill has sent so far. */
  async function sent() {
    await home.call("owner", "skill.reset", { name: "ticker", state: "waiting" });
    home.clock.advance(1);
    await expect.poll(() => stateOf("ticker")).toBe("done");
    return home.audit({ actor: "skill:test", kind: "decision" });
  }

  /** How each command that the Skill has sent ended. */
  async function outcomes() {
    const endings = await Promise.all((await sent()).map(({ id }) => home.ended(id)));
    return endings.map(({ action, outcome }) => `${action} ${outcome ?? "blocked"}`);
  }

  const complaints = async () =>
    (await home.audit({ kind: "alert" })).filter(({ cause }) => cause === "skill_blocked").map(({ reason }) => reason);
  return Object.assign(home, { advanceTo, sent, outcomes, complaints, state: () => stateOf("test") });
}
