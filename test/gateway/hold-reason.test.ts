import { expect, test } from "vitest";
import { UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";

test("a sender is told why its command is held and for how many owners, unless it sees only part of the home", async () => {
  const principals = { sam: { role: "owner" }, guest: { role: "agent", sees: ["front_door"] } };
  const rules = [{ id: "both", actions: [UNLOCK], approval: { count: 2 } }];
  const home = await startHome({ principals, rules }, { skills: [] });
  await home.install({ action: UNLOCK, guards: [{ field: "state.deny_mode", op: "eq", value: "none" }] });

  for (const options of [{ dryRun: true }, { id: "r-1", wait: false }]) {
    expect(await home.command("porter", UNLOCK, options)).toMatchObject({
      decision: "hold",
      reason: "it needs approval by 2 owners; the house-wide rule both asks for approval",
    });
    const { decision, reason } = await home.command("guest", UNLOCK, options);
    expect([decision, reason]).toEqual(["hold", undefined]);
  }

  for (const owner of ["owner", "sam"]) await home.call(owner, "approval.approve", { id: "r-1" });
  expect((await home.call("porter", "task.get", { id: "r-1" })).reason).toBeUndefined();
});
