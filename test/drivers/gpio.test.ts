import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { fakeGpio } from "../fakes/gpio.ts";
import { real, startHomeWithAdapter } from "../support/adapter-home.ts";
import { runAdapter } from "../support/cli.ts";

const board = (more = {}) => ({
  devices: { lamp: real({ driver: "gpio", chip: "pinctrl-rp1", line: 22, active: "low", ...more }) },
});

describe.each([1, 2])("with libgpiod %i", (generation) => {
  test("field case 6: idle restarts never drive an active-low line low, and a pulse does so once", async () => {
    const gpio = fakeGpio(generation);
    const home = await startHomeWithAdapter(board());
    for (const _ of [1, 2, 3]) await home.restart();
    expect(gpio.levels()).toEqual(["high"]);

    expect(await home.outcomeOf("pulse(lamp)", { seconds: 0.2 })).toBe("confirmed");
    await home.reaches("lamp", "off");
    expect(gpio.levels()).toEqual(["high", "low", "high"]);
    expect(await home.alerts()).toEqual([]);
  });

  test("a second on does not let go of the line, and an adapter that is killed does", async () => {
    const gpio = fakeGpio(generation);
    const home = await startHomeWithAdapter({ remote: true, ...board({ active: "high" }) });
    const adapter = await runAdapter(home);
    for (const _ of [1, 2]) expect(await home.outcomeOf("on(lamp)")).toBe("confirmed");
    expect(gpio.levels()).toEqual(["low", "high"]);
    adapter.child.kill("SIGKILL");
    await expect.poll(gpio.levels).toEqual(["low", "high", "low"]);
  });
});

test("field case 6: after everything is killed in mid-pulse, recovery drives the line inactive and records it", async () => {
  const gpio = fakeGpio(1);
  const home = await startHomeWithAdapter({ remote: true, ...board() });
  const adapter = await runAdapter(home);
  await home.outcomeOf("pulse(lamp)", { seconds: 30 });

  const group = Number(execFileSync("ps", ["-o", "pgid=", "-p", `${gpio.holder()}`]));
  adapter.child.kill("SIGSTOP");
  process.kill(-group, "SIGKILL");
  adapter.child.kill("SIGKILL");
  await adapter.ended;
  expect(gpio.levels()).toEqual(["high", "low"]);

  await home.startAdapter();
  await expect.poll(home.alerts).toEqual(["interrupted lamp"]);
  await expect.poll(gpio.levels).toEqual(["high", "low", "high"]);
});

test.each([
  [{ chip: "pinctrl-rp2" }, 'Did you mean "pinctrl-rp1"?'],
  [{ line: 23 }, "gpiochip4 has no line 23"],
])("with %j the relay is offline, and says why", async (wrong, reason) => {
  const gpio = fakeGpio(2);
  const home = await startHomeWithAdapter(board(wrong));
  expect(await home.command("owner", "on(lamp)")).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining(reason),
  });
  expect(gpio.levels()).toEqual([]);
});

test("a max_on that is longer than libgpiod 2.1 can count is left to the adapter", async () => {
  const gpio = fakeGpio(2);
  const home = await startHomeWithAdapter(board({ max_on: "1h" }));
  for (const action of ["on(lamp)", "off(lamp)"]) expect(await home.outcomeOf(action)).toBe("confirmed");
  expect(gpio.levels()).toEqual(["high", "low", "high"]);
});
