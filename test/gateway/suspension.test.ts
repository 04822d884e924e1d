import { expect, test } from "vitest";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";
import { refuseStoreWrites } from "../support/store.ts";

const CHAIN = { principals: { courier: { role: "agent", may_message: ["porter"] } } };
const suspended = async (home, caller = "owner") => (await home.call(caller, "status")).suspended;

test("a suspension ends an agent's waiting commands, and stops the work that it has passed on", async () => {
  const home = await startHome({ ...ADAPTER_AWAY, ...CHAIN }, { skills: [] });
  await home.install({ action: "on(lamp)", guards: [{ field: "state.deny_mode", op: "eq", value: "none" }] }, "lamp");
  await home.install({ action: UNLOCK, lease: "required", approval: "required" });
  await home.grant();
  const delegate = (from, recipient_id, task_id, parent_task_id = undefined) =>
    home.send(from, { type: "delegation", recipient_id, task_id, parent_task_id, context_id: "c", hop_count: 0 });
  await delegate("courier", "porter", "first");
  await delegate("porter", "butler", "second", "first");
  const lampOn = (sender, options = {}) => home.command(sender, "on(lamp)", { wait: false, ...options });
  await lampOn("porter", { id: "queued" });
  await lampOn("butler", { id: "passed-on", parentTaskId: "second" });
  await lampOn("butler", { id: "unrelated" });
  await home.command("porter", UNLOCK, { id: "held", wait: false });

  const racing = Array.from({ length: 20 }, () => lampOn("porter"));
  await racing[0];
  await home.call("owner", "suspend", { id: "porter" });
  for (const { id } of await Promise.all(racing)) expect(idsOf(await home.ended(id))).toEqual(["suspended"]);
  for (const id of ["queued", "passed-on", "held"])
    expect(await home.ended(id)).toMatchObject({ outcome: "refused", failed: [{ id: "suspended" }] });
  expect(await home.call("owner", "approval.list")).toEqual([]);
  for (const attempt of [
    lampOn("porter"),
    lampOn("butler", { parentTaskId: "second" }),
    delegate("porter", "butler", "third"),
    home.send("porter", { type: "broadcast" }),
  ])
    expect(idsOf(await attempt)).toEqual(["suspended"]);
  const giveUp = { type: "result", recipient_id: "courier", task_id: "first", task_state: "failed" };
  expect(idsOf(await home.send("porter", giveUp))).toEqual([]);

  await home.call("owner", "resume", { id: "porter" });
  await home.startAdapter();
  expect([(await home.ended("unrelated")).outcome, home.moves()]).toEqual(["confirmed", ["on(lamp)"]]);
  expect(idsOf(await lampOn("porter"))).toEqual([]);
});

test("a suspension works on a full disk, outlives a restart, and ends with its agent", async () => {
  const home = await startHome(CHAIN, { skills: [] });
  await expect(home.call("owner", "suspend", { id: "owner" })).rejects.toThrow("only an agent can be suspended");
  await expect(home.call("owner", "suspend", { id: "portr" })).rejects.toThrow('Did you mean "porter"?');
  expect(await home.call("owner", "resume", { id: "courier" })).toMatchObject({ suspended: false, unchanged: true });
  await home.call("owner", "suspend", { id: "courier" });
  await expect(home.call("courier", "resume", { id: "courier" })).rejects.toMatchObject({ code: "forbidden" });

  const makeRoom = refuseStoreWrites(home);
  await home.call("owner", "suspend", { id: "porter" });
  await expect(home.call("owner", "resume", { id: "porter" })).rejects.toMatchObject({ code: "unavailable" });
  await home.restart(makeRoom);
  expect(await Promise.all(["owner", "porter", "butler"].map((id) => suspended(home, id)))).toEqual([
    ["courier", "porter"],
    ["porter"],
    undefined,
  ]);
  expect(await home.call("owner", "roster")).toContainEqual(expect.objectContaining({ id: "porter", suspended: true }));

  await home.reload({ principals: { courier: undefined } });
  await home.reload(CHAIN);
  expect(await suspended(home)).toEqual(["porter"]);
});
