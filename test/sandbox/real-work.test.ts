import { expect, test } from "vitest";
import { startHost } from "../support/review.ts";
import { claudeCode } from "./hook.ts";
import { initRepository, REQUEST, SCENARIOS, userOf } from "./real-work.ts";

test.for(Object.entries(SCENARIOS))("through the hook, %s", { timeout: 240_000 }, async ([, scenario]) => {
  const { files, steps, secret, moves = [] } = scenario;
  const host = await startHost({ files });
  const user = await userOf(host.home);
  initRepository(host.workspace, user);
  const claude = claudeCode(host, user);
  expect(await claude.prompt(REQUEST)).toBeUndefined();

  for (const step of steps) {
    // The lock opens only if a resident was seen in the last 30 seconds.
    await host.home.observe("phone", "presence", true);
    const { code, output } = await claude.perform(step);
    expect({ code, output }, step.run).toEqual({ code: 0, output: expect.stringContaining(step.prints ?? "") });
    if (secret) expect(output).not.toContain(secret);
  }

  expect(await host.home.audit({ kind: "confined" })).toHaveLength(steps.filter(({ run }) => run).length);
  expect(await host.home.audit({ kind: "sandbox_stop" })).toEqual([]);
  expect(await host.home.alerts()).toEqual([]);
  expect(host.home.moves()).toEqual(moves);
});
