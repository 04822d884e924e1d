import { expect, test } from "vitest";
import { ANYONE, HOUSE, NIGHT, VACATION } from "../core/house.ts";
import { commandsOn } from "../support/cli.ts";
import { ADAPTER_AWAY, configWith, devices, simulated, UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";

const open = (action) => ({ action, guards: [ANYONE], owner_override: true });
const rule = (terms) => ({ rules: [{ id: "careful", actions: ["unlock(doors)"], ...terms }] });

async function houseWith(changes) {
  const home = await startHome(configWith(changes, HOUSE), { skills: [] });
  await home.install({ policies: [open("unlock(doors)"), open("lock(doors)")] }, "doors");
  return Object.assign(home, {
    ask: (id, sender = "porter") => home.command(sender, UNLOCK, { id, wait: false }),
    approve: (owner, id) => home.call(owner, "approval.approve", { id }),
    holds: () => home.call("owner", "approval.list"),
  });
}

test("a two-person rule takes two different owners, for each command anew", async () => {
  const home = await houseWith(rule({ approval: { count: 2 } }));
  await Promise.all([home.ask("a"), home.ask("b")]);
  expect((await commandsOn(home.paths.dir)("approval", "approve", "a", "--as", "sam")).code).toBe(1);
  const repeat = await home.approve("sam", "a");
  expect(repeat).toMatchObject({ approved: false, failed: [], approved_by: ["sam"], approvals_needed: 2 });
  expect((await home.approve("kim", "b")).approved).toBe(false);
  expect(home.moves()).toEqual([]);

  const answers = await Promise.allSettled([home.approve("kim", "a"), home.approve("owner", "a")]);
  expect(answers.map(({ value, reason }) => value?.approved ?? reason.code).sort()).toEqual(["not_found", true]);
  expect((await home.ended("a")).outcome).toBe("confirmed");
  expect(await home.holds()).toMatchObject([
    { id: "b", approved_by: ["kim"], reason: "the house-wide rule careful asks for approval" },
  ]);
  await home.call("sam", "approval.reject", { id: "b" });
  expect((await home.ended("b")).outcome).toBe("refused");

  // An override does not get around the rule. The owner's own command is one of the two approvals.
  expect((await home.ask("c", "sam")).decision).toBe("hold");
  expect((await home.approve("sam", "c")).approved).toBe(false);
  expect((await home.approve("kim", "c")).approved).toBe(true);
  expect((await home.ended("c")).outcome).toBe("confirmed");

  // A restart and a clock step end a hold, and its approvals go with it.
  for (const [id, interrupt] of Object.entries({ d: () => home.restart(), e: () => home.clock.step(-60) })) {
    await home.ask(id);
    expect((await home.approve("sam", id)).approved_by).toEqual(["sam"]);
    await interrupt();
    await expect(home.approve("kim", id)).rejects.toMatchObject({ code: "not_found" });
  }
  expect(home.moves()).toEqual([UNLOCK, UNLOCK]);
  expect(await home.call("owner", "audit.verify")).toMatchObject({ ok: true });
});

test("approvals are counted again at each answer and at the claim", async () => {
  const home = await houseWith({ ...ADAPTER_AWAY, ...rule({ approval: { when: [VACATION], count: 2 } }) });
  const claim = async (task_id) => (await home.call("house", "claim", { requester_id: "porter", task_id })).kind;

  expect((await home.ask("early")).decision).toBe("allow");
  await home.observe("owner", "deny_mode", "vacation");
  expect(await claim("early")).toBe("refused");
  expect(idsOf(await home.ended("early"))).toEqual(["approval"]);

  for (const id of ["half", "whole"]) await home.ask(id).then(() => home.approve("kim", id));
  await home.approve("sam", "whole");
  await home.reload({ principals: { kim: undefined } });
  expect(await claim("whole")).toBe("refused");
  expect(await home.approve("sam", "half")).toMatchObject({ approved: false, approved_by: ["sam"] });
  await home.approve("owner", "half");
  expect(await claim("half")).toBe("granted");

  // A credential may be revoked because it was stolen, so the yes that was given with it goes too.
  await home.ask("stolen").then(() => home.approve("sam", "stolen"));
  await home.call("owner", "credential.revoke", { id: "sam" });
  expect(await home.holds()).toMatchObject([{ id: "stolen", approved_by: [] }]);

  await home.reload(rule({ deny: [{ ...NIGHT, hours: ["00:00-24:00"] }] }));
  expect(idsOf(await home.ask("late", "owner"))).toEqual(["careful"]);
});

test("a group's policy follows the group, and never takes an action from another Skill", async () => {
  const home = await houseWith(devices({ shed: simulated("lock") }));
  const tryOut = (action) => home.command("porter", action, { dryRun: true });
  const withShed = { groups: { doors: ["front_door", "shed"] } };

  expect((await tryOut("unlock(doors)")).failed).toEqual([
    { id: "recipient", reason: expect.stringContaining("unlock(front_door) or unlock(back_door)") },
  ]);
  await expect(home.install(open(UNLOCK))).rejects.toThrow("already belongs to the Skill doors");
  await home.install(open("unlock(shed)"), "shed");
  await expect(home.reload(withShed)).rejects.toThrow("unlock(shed), which already belongs to the Skill shed");

  // The same change, made while the gateway is stopped, blocks the action until one of the two policies goes.
  await home.restart();
  expect(idsOf(await tryOut("unlock(shed)"))).toEqual(["policy"]);
  await home.call("owner", "skill.remove", { name: "shed" });
  expect(idsOf(await tryOut("unlock(shed)"))).toEqual([]);
  expect(idsOf(await tryOut("unlock(back_door)"))).toEqual(["policy"]);
});
