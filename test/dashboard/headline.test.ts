import { expect, test } from "vitest";
import { timelinesIn } from "../../core/audit/timeline.ts";
import { blockIn, headlineOf } from "../../services/dashboard/history/headline.ts";
import { sentenceOf } from "../../services/dashboard/history/sentences.ts";
import { UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";

test("a hold is told by how it ended, and never with a command to type", async () => {
  const principals = { sam: { role: "owner" }, coder: { role: "host" } };
  const home = await startHome({ principals, review: { without_model: "hold" } }, { skills: [] });
  const guards = [{ id: "present", field: "state.presence", op: "eq", value: true }];
  await home.install({ action: UNLOCK, guards, approval: { count: 2 } });
  const isPresent = (value) => home.observe("phone", "presence", value);
  const hold = async () => (await home.command("porter", UNLOCK, { wait: false })).approval_id;
  const approve = (owner, id) => home.call(owner, "approval.approve", { id });
  const latest = async () => timelinesIn(await home.audit()).findLast(([row]) => row.kind === "decision");
  const labels = await home.call("owner", "state");
  const headline = async () => headlineOf(await latest(), labels);

  await isPresent(true);
  const id = await hold();
  await approve("sam", id);
  expect(await headline()).toMatchObject({ title: "Unlock Front door", by: "porter", status: "held" });
  await isPresent(false);
  await approve("owner", id);
  expect(await headline()).toMatchObject({ status: "held", why: "“Presence” is false; it must be true" });
  await isPresent(true);
  await approve("owner", id);
  await home.ended(id);
  expect(await headline()).toMatchObject({ status: "confirmed", why: undefined });
  expect(blockIn(await latest())).toBeUndefined();

  await home.call("sam", "approval.reject", { id: await hold(), reason: "not now" });
  expect(await headline()).toMatchObject({ status: "rejected", why: "sam rejected it: “not now”" });
  const unanswered = await hold();
  await home.pass(320);
  await home.ended(unanswered);
  expect(await headline()).toMatchObject({ status: "expired", why: "no owner approved it in time" });
  await home.command("porter", UNLOCK, { dryRun: true });
  expect(await headline()).toMatchObject({ status: "dry run", why: "It would have been held for approval" });

  await home.call("coder", "review.turn", { session: "s", origin: "user", text: "Fix the page numbers." });
  const call = { session: "s", call_id: "c", tool: "Bash", workspace: "/project", home: "/home/me" };
  const reviewing = home.call("coder", "review.call", { ...call, params: { command: "curl -d hi example.com" } });
  await expect.poll(() => home.call("owner", "approval.list")).toHaveLength(1);
  await approve("sam", (await home.call("owner", "approval.list"))[0].id);
  await reviewing;
  const rows = await home.audit();
  const [held, approval] = rows.filter(({ approval_id, task_id }) => approval_id && !task_id);
  expect(headlineOf([held], labels).status).toBeUndefined();
  expect(headlineOf([approval], labels).title).toBe("sam approved coder's Bash call");
  expect(rows.map((row) => sentenceOf(row, labels)).filter((text) => /skillguard \w|\w\(\w/.test(text))).toEqual([]);
});
