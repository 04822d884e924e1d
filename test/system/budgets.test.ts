import { expect, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { limitedHome } from "../support/spending.ts";

const ALL = { seconds: 1800 };

/** Restarts after `downtime`, with a clock that is wrong by `error` and knows that it has not synchronised. */
const bootUnsynchronised = (home, downtime, error) =>
  home.restart(() => {
    home.clock.advance(downtime);
    home.clock.step(error);
    home.clock.isSynchronised = false;
  });

function synchronise(home, error) {
  home.clock.step(-error);
  home.clock.isSynchronised = true;
}

test.each([-400 * DAY, 400 * DAY])("a boot with a clock that is %s s wrong refunds nothing", async (error) => {
  const home = await limitedHome();
  await home.water("porter", ALL);
  await bootUnsynchronised(home, HOUR, error);
  expect(await home.water("porter")).toBe("budget");
  synchronise(home, error);
  expect(await home.water("porter")).toBe("budget");
  home.clock.advance(DAY - HOUR);
  expect(await home.water("porter")).toBe("confirmed");
});

test("downtime counts once the clock has synchronised, even after a second boot", async () => {
  const home = await limitedHome();
  await home.water("porter", ALL);
  await bootUnsynchronised(home, 2 * DAY, -2 * DAY);
  await bootUnsynchronised(home, 0, 0);
  expect(await home.water("porter")).toBe("budget");
  synchronise(home, -2 * DAY);
  expect(await home.water("porter")).toBe("confirmed");
});

test("what was spent on a wrong clock still counts after a boot with the right one", async () => {
  const home = await limitedHome();
  await bootUnsynchronised(home, 0, -400 * DAY);
  expect(await home.water("porter", ALL)).toBe("confirmed");
  await home.restart(() => synchronise(home, -400 * DAY));
  expect(await home.water("porter")).toBe("budget");
});

test("a jump forward just before a stop is not taken for downtime", async () => {
  const home = await limitedHome();
  await home.water("porter", ALL);
  home.clock.step(2 * DAY);
  await home.restart();
  expect(await home.water("porter")).toBe("budget");
});

test("a budget refills on a clock that never synchronises", async () => {
  const home = await limitedHome();
  await home.water("porter", ALL);
  await bootUnsynchronised(home, 0, -400 * DAY);
  home.clock.advance(DAY);
  expect(await home.water("porter")).toBe("confirmed");
});

test("a clock that was set back while the gateway was down lengthens no wait", async () => {
  const home = await limitedHome();
  await home.heat("porter", 16);
  await home.heat("porter", 19);
  home.clock.advance(HOUR / 2);
  await home.restart(() => home.clock.step(-30 * DAY));
  expect(await home.heat("porter", 22)).toBe("max_change");
  home.clock.advance(HOUR / 2);
  expect(await home.heat("porter", 22)).toBe("confirmed");
});

test("of two commands that each fit when they were sent, the claim refuses the second", async () => {
  const home = await limitedHome();
  await home.heat("porter", 19);
  home.clock.advance(HOUR);
  const answers = await Promise.all([home.heat("porter", 22), home.heat("butler", 16)]);
  expect(answers.sort()).toEqual(["confirmed", "max_change"]);
});
