// `policy replay` on the audit trail of a real home, with budgets, groups and house-wide rules.
import { expect, test } from "vitest";
import { loadPolicies } from "../../core/policy/load.ts";
import { createReplay } from "../../core/policy/replay/index.ts";
import { readConfig } from "../../services/home/config.ts";
import { replayPolicy } from "../../services/tools/policy/replay.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const modeIs = (value) => ({ field: "state.deny_mode", op: "eq", value });

async function changesUnder(home, policy) {
  const { changes } = await replayPolicy(folder({ "policy.json": policy }), {}, { home: home.paths.dir });
  return changes.map(({ id, would_be, failed, not_recorded }) =>
    [id, would_be, ...failed.map((failure) => failure.id), ...not_recorded].join(" "),
  );
}

test("a budget is reproduced, and another is judged as it would have been spent", async () => {
  const home = await startHome(devices({ heater: simulated("climate") }), { skills: [] });
  const [ON, SET] = ["on(lamp)", "set(heater)"];
  const limited = (count, per_sec = 3600) => ({
    action: ON,
    lease: "required",
    owner_override: true,
    budget: [{ count, per_sec }],
  });
  const steady = (by) => ({ action: SET, lease: "required", max_change: { arg: "temperature", by, per_sec: 3600 } });
  await home.install({ policies: [limited(2), steady(3)] });
  await home.grant({ scope: [ON, SET], duration_sec: 86400 });

  const decisions = [];
  const send = async (id, sender, action, args) =>
    decisions.push((await home.command(sender, action, { id, args })).decision);
  await send("free", "owner", ON);
  for (const id of ["a", "b", "c", "d"]) await send(id, "porter", ON);
  for (const temperature of [20, 21, 24]) await send(`t${temperature}`, "porter", SET, { temperature });
  home.clock.step(7200);
  await send("stepped", "porter", ON);
  expect(decisions.join(" ")).toBe("allow allow allow block block allow allow block block");

  expect(await changesUnder(home, { policies: [limited(2), steady(3)] })).toEqual([]);
  expect(await changesUnder(home, limited(3))).toEqual(["c allow"]);
  expect(await changesUnder(home, limited(1))).toEqual(["b block budget"]);
  expect(await changesUnder(home, limited(4, 1800))).toEqual(["c allow", "d allow"]);
  expect(await changesUnder(home, { ...limited(2), budget: undefined })).toEqual([
    "c allow",
    "d allow",
    "stepped allow",
  ]);
  expect(await changesUnder(home, steady(20))).toEqual(["t24 allow"]);

  // With the commands that spent the budget pruned, the recorded reading still settles a budget with the same window.
  const rows = await home.audit();
  const kept = rows.slice(rows.findIndex(({ id }) => id === "c"));
  const replayOfC = (policy) =>
    createReplay(loadPolicies(JSON.stringify(policy), "p.json"), readConfig(home.paths), kept[0].at)(kept[0]);
  expect(replayOfC(limited(2)).would_be).toBe("block");
  expect(replayOfC(limited(3)).would_be).toBe("allow");
  expect(replayOfC(limited(2, 1800)).not_recorded).toEqual(["the commands before the audit trail begins"]);
});

test("decisions that rested on a group, a house-wide rule or a suspension are reproduced after the config changes", async () => {
  const rules = [
    { id: "mode", actions: ["unlock(doors)"], deny: [modeIs("lockdown")], approval: { when: [modeIs("vacation")] } },
  ];
  const house = { ...devices({ back_door: simulated("lock") }), groups: { doors: ["front_door", "back_door"] }, rules };
  const home = await startHome(house, { skills: [] });
  const policy = { action: "unlock(doors)", lease: "required" };
  await home.install(policy);
  await home.grant();

  const decisions = [];
  const send = async (id) => {
    const draft = { type: "command", id, task_id: id, recipient_id: "front_door", payload: { action: UNLOCK } };
    decisions.push((await home.send("porter", draft)).decision);
  };
  for (const mode of ["lockdown", "vacation", "none"]) {
    await home.observe("owner", "deny_mode", mode);
    await send(mode);
  }
  await home.ended("none");
  await home.call("owner", "suspend", { id: "porter" });
  await send("suspended");
  expect(decisions).toEqual(["block", "hold", "allow", "block"]);

  await home.reload({ groups: { doors: ["back_door"] }, rules: [] });
  expect(await changesUnder(home, policy)).toEqual([]);
  expect(await changesUnder(home, { ...policy, cooldown_sec: 1 })).toEqual([]);
  expect(await changesUnder(home, { ...policy, approval: { when: [modeIs("none")] } })).toEqual(["none hold"]);
  const unrecorded = { field: "state.presence", op: "eq", value: false };
  expect(await changesUnder(home, { ...policy, approval: { when: [unrecorded] } })).toEqual([
    "none unknown state.presence",
  ]);
});

test("a replay tells the gateway's own checks from conditions that have the same id", async () => {
  const rules = [{ id: "budget", actions: [UNLOCK], deny: [modeIs("lockdown")] }];
  const home = await startHome({ rules, principals: { butler: { sees: [] } } }, { skills: [] });
  const senderIs = (id, op, value) => ({ id, field: "envelope.sender_id", op, value });
  const anyone = { action: UNLOCK, guards: [senderIs("anyone", "neq", "nobody")] };
  const policy = { action: UNLOCK, guards: [senderIs("identity", "neq", "porter")] };
  await home.install(policy);
  await home.command("porter", UNLOCK, { id: "by-guard" });
  await home.command("butler", UNLOCK, { id: "by-sees" });
  await home.observe("owner", "deny_mode", "lockdown");
  await home.command("owner", UNLOCK, { id: "by-rule" });

  expect(await changesUnder(home, policy)).toEqual([]);
  expect(await changesUnder(home, anyone)).toEqual(["by-guard allow"]);
});

test("a replay tells a guard from a house-wide rule that has the same id", async () => {
  const rules = [{ id: "mode", actions: [UNLOCK], deny: [{ ...modeIs("lockdown"), say: "Not now." }] }];
  const home = await startHome({ rules }, { skills: [] });
  const needs = (mode) => ({ action: UNLOCK, guards: [{ id: "mode", ...modeIs(mode) }] });
  await home.install(needs("vacation"));
  await home.command("porter", UNLOCK, { id: "by-guard" });
  await home.observe("owner", "deny_mode", "lockdown");
  await home.command("porter", UNLOCK, { id: "by-both" });

  expect(await changesUnder(home, needs("vacation"))).toEqual([]);
  expect(await changesUnder(home, needs("none"))).toEqual(["by-guard allow"]);
  expect(await changesUnder(home, needs("lockdown"))).toEqual([]);
});
