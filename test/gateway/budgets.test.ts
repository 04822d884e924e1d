import { expect, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { HEAT, LIMITED, limitedHome, WATER } from "../support/spending.ts";

test("agents share a budget, which only time refills", async () => {
  const home = await limitedHome();
  expect(await home.water("owner", { seconds: 3000 })).toBe("confirmed");
  const answers = await Promise.all(["porter", "butler"].flatMap((agent) => [1, 2, 3].map(() => home.water(agent))));
  expect(answers.sort()).toEqual(["budget", "budget", "budget", "confirmed", "confirmed", "confirmed"]);
  const refused = (await home.audit({ action: WATER })).findLast(({ failed }) => failed?.length > 0);
  expect(refused.evidence.spending).toEqual({ budget: [{ sum: "seconds", per_sec: DAY, spent: 1800, amount: 600 }] });
  expect(await home.water("owner")).toBe("confirmed");

  await home.call("owner", "skill.remove", { name: "test" });
  await home.install({ ...LIMITED, transitions: [{ on: { fact: "presence" }, run: WATER }] }, "another-name");
  await home.observe("phone", "presence", true);
  expect(await home.audit({ actor: "skill:another-name" })).toMatchObject([{ failed: [{ id: "budget" }] }]);

  home.clock.step(3 * DAY);
  expect(await home.water("porter")).toBe("budget");
  home.clock.step(-5 * DAY);
  expect(await home.water("porter")).toBe("budget");
  await home.restart(() => home.clock.advance(DAY - HOUR));
  expect(await home.water("porter")).toBe("budget");
  home.clock.advance(HOUR);
  expect(await home.water("porter")).toBe("confirmed");
});

test("max_change counts the value in force, whoever set it and however long ago", async () => {
  const home = await limitedHome();
  expect(await home.heat("porter", 16)).toBe("confirmed");
  home.clock.advance(30 * DAY);
  expect([await home.heat("porter", 20), await home.heat("porter", 19), await home.heat("butler", 20)]).toEqual([
    "max_change",
    "confirmed",
    "max_change",
  ]);

  expect(await home.heat("owner", 25)).toBe("confirmed");
  home.clock.advance(HOUR);
  expect([await home.heat("porter", 19), await home.heat("porter", 22)]).toEqual(["max_change", "confirmed"]);

  await home.call("house", "device.report", {
    device: "heating",
    state: "on",
    live: true,
    values: { temperature: 12 },
  });
  home.clock.advance(HOUR);
  const { failed } = await home.command("porter", HEAT, { args: { temperature: 22 } });
  expect(failed[0].reason).toContain("It is 12, so 22 can never fit in one step. Go in steps: ask for 9 to 15 now");
});
