import { expect, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { DOOR, eveningHome, LOCK } from "../support/clock-triggers.ts";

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
