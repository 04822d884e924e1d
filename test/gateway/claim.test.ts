import { expect, test } from "vitest";
import { ADAPTER_AWAY, simulated, UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";

const TASK = { requester_id: "porter", task_id: "r-1" };

/** A home with an admitted unlock that no adapter has claimed. */
async function queued(terms = {}) {
  const home = await startHome(ADAPTER_AWAY);
  const lease = await home.welcome(terms);
  expect((await home.command("porter", UNLOCK, { id: "r-1", wait: false })).decision).toBe("allow");
  return { home, lease };
}

/** Starts the adapter and proves that it has read its inbox, by getting a later command through. */
async function drain(home) {
  await home.startAdapter();
  expect((await home.command("owner", "lock(front_door)")).outcome).toBe("confirmed");
  return home.moves().slice(0, -1);
}

test("an unlock queued while the adapter was down expires instead of running", async () => {
  const { home } = await queued({ uses: 1 });
  home.clock.advance(30);
  expect(await home.ended("r-1")).toMatchObject({ outcome: "expired", task_state: "rejected" });
  expect(await drain(home)).toEqual([]);
  expect(await home.call("owner", "lease.list")).toMatchObject([{ uses_left: 1 }]);
});

test.each([
  ["a freeze", "frozen", (home) => home.call("owner", "freeze")],
  ["a revoke", "lease", (home, { id }) => home.call("owner", "lease.revoke", { id })],
  ["a revoke of all leases", "lease", (home) => home.call("owner", "lease.revoke_all")],
  ["a switch to vacation mode", "mode", (home) => home.observe("owner", "deny_mode", "vacation")],
  ["the resident leaving", "present", (home) => home.observe("phone", "presence", false)],
])("an unlock queued before %s is refused at the claim", async (_, predicate, change) => {
  const { home, lease } = await queued();
  await change(home, lease);
  expect(await drain(home)).toEqual([]);
  const status = await home.ended("r-1");
  expect(status).toMatchObject({ decision: "allow", outcome: "refused", task_state: "rejected" });
  expect(idsOf(status)).toEqual([predicate]);
  expect(home.log.lines).toContainEqual(expect.objectContaining({ event: "policy_block", stage: "claim" }));
});

test("the claim uses the lease that admitted the command, and no other", async () => {
  const { home, lease } = await queued();
  await home.grant();
  await home.call("owner", "lease.revoke", { id: lease.id });
  expect(await home.call("house", "claim", TASK)).toEqual({ kind: "refused" });
});

test("twenty concurrent sends on a single-use lease move the lock once", async () => {
  const home = await startHome();
  await home.welcome({ uses: 1 });
  const answers = await Promise.all(Array.from({ length: 20 }, () => home.command("porter", UNLOCK)));
  expect(answers.filter(({ outcome }) => outcome === "confirmed")).toHaveLength(1);
  expect(answers.filter((answer) => idsOf(answer).includes("lease"))).toHaveLength(19);
  expect(home.moves()).toEqual([UNLOCK]);
});

test("a grant is given once, and one at a time for a device", async () => {
  const { home } = await queued();
  await home.command("porter", UNLOCK, { id: "r-2", wait: false });
  expect(await home.call("house", "claim", TASK)).toEqual({ kind: "granted", action: UNLOCK, args: {}, valid_sec: 2 });
  expect(await home.deviceState("front_door")).toBe("moving");
  expect(await home.call("house", "claim", TASK)).toEqual({ kind: "already_claimed" });
  expect(await home.call("house", "claim", { ...TASK, task_id: "r-2" })).toEqual({ kind: "busy" });

  await home.call("house", "result", { ...TASK, outcome: "confirmed" });
  expect((await home.call("house", "claim", { ...TASK, task_id: "r-2" })).kind).toBe("granted");
});

test("a blocked command cannot be claimed, and an unclaimed one has no result", async () => {
  const { home } = await queued();
  await home.command("butler", UNLOCK, { id: "r-1" });
  expect(await home.call("house", "claim", { ...TASK, requester_id: "butler" })).toEqual({ kind: "closed" });
  await expect(home.call("house", "result", { ...TASK, outcome: "confirmed" })).rejects.toThrow("never claimed");
});

test("an adapter cannot claim or report for another adapter's device", async () => {
  const { home } = await queued();
  await home.reload({ adapters: { shed: { remote: true, devices: { pump: simulated("relay") } } } });
  await expect(home.call("shed", "claim", TASK)).rejects.toMatchObject({ code: "forbidden" });
  await expect(
    home.call("shed", "device.report", { device: "front_door", state: "locked", live: true }),
  ).rejects.toMatchObject({ code: "forbidden" });
});

test("a claim that is never answered ends as unknown, and a late result is recorded beside it", async () => {
  const { home } = await queued();
  await home.call("house", "claim", TASK);
  home.clock.advance(25);
  expect(await home.ended("r-1")).toMatchObject({ outcome: "unknown", task_state: "failed" });
  expect(await home.call("house", "result", { ...TASK, outcome: "confirmed" })).toMatchObject({
    outcome: "unknown",
    late_report: "confirmed",
  });
  expect(await home.audit({ kind: "late_report" })).toHaveLength(1);
});

test("a command can be canceled by its requester or an owner until it is claimed", async () => {
  const { home } = await queued();
  const cancel = (who, task_id) => home.send(who, { type: "cancel", recipient_id: "front_door", task_id });
  expect(idsOf(await cancel("butler", "r-1"))).toEqual(["task"]);
  expect(await cancel("owner", "r-1")).toMatchObject({
    decision: "allow",
    outcome: "canceled",
    task_state: "canceled",
  });
  expect(await home.call("house", "claim", TASK)).toEqual({ kind: "closed" });

  await home.command("porter", UNLOCK, { id: "r-2", wait: false });
  await home.call("house", "claim", { ...TASK, task_id: "r-2" });
  expect((await cancel("porter", "r-2")).failed[0].reason).toContain("too late");
});

test("a restart expires what was queued and closes what was claimed as unknown", async () => {
  const { home } = await queued();
  await home.command("porter", UNLOCK, { id: "r-2", wait: false });
  await home.call("house", "claim", TASK);
  await home.restart();
  expect((await home.ended("r-1")).outcome).toBe("unknown");
  expect((await home.ended("r-2")).outcome).toBe("expired");
  expect(await drain(home)).toEqual([]);
});

test("changing a device expires its pending commands", async () => {
  const { home } = await queued();
  await home.reload({ adapters: { house: { devices: { front_door: { confirm_within: "9s" } } } } });
  expect(await home.ended("r-1")).toMatchObject({ outcome: "expired", reason: "the config of front_door changed" });
});

test("an agent sees only its own tasks", async () => {
  const { home } = await queued();
  await expect(home.call("butler", "task.get", { id: "r-1" })).rejects.toMatchObject({ code: "not_found" });
  expect((await home.call("screen", "task.get", { id: "r-1" })).task_state).toBe("submitted");
});

test("a cancel that reuses the id of a cancel for another task is blocked, and not taken for a repeat", async () => {
  const home = await startHome(ADAPTER_AWAY);
  for (const id of ["r-1", "r-2"]) await home.command("owner", UNLOCK, { id, wait: false });
  const cancel = (task_id) => home.send("owner", { type: "cancel", id: "c-1", recipient_id: "front_door", task_id });
  expect((await cancel("r-1")).outcome).toBe("canceled");
  expect((await cancel("r-1")).outcome).toBe("canceled");
  expect((await cancel("r-2")).failed).toMatchObject([{ id: "duplicate_id" }]);
});
