// The gateway's side of confining and asking, through its public operations.
import { expect, test } from "vitest";
import { lookAt } from "../../adapters/hosts/shared/files.ts";
import { MAX_HOLDS } from "../../core/tasks/holds.ts";
import { startHost, UPLOAD } from "../support/review.ts";

const BOTH = ["confine", "ask"];

async function startCoder({ review, principals } = {}) {
  const host = await startHost({ review, principals, files: { "report.pdf": "" } });
  const { home, workspace } = host;
  await host.says("Tidy my report.");
  const about = (call_id) => ({ session: "chat", call_id, tool: "exec" });

  async function propose(command, { can = BOTH, call_id = "one", wait_sec = 10 } = {}) {
    const call = { ...about(call_id), params: { command }, workspace, home: "/home/me", can, wait_sec, files: {} };
    for (;;) {
      const answer = await home.call("coder", "review.call", call);
      if (!answer.needs) return answer;
      for (const { path, want } of answer.needs) call.files[path] = lookAt(path, want === "content");
    }
  }
  return {
    ...host,
    about,
    propose,
    run: (ticket, command, who = "coder") => home.call(who, "review.run", { ticket, command }),
    metrics: async () => (await fetch(`${home.credential("coder").http_url}/metrics`)).text(),
    async nextHold() {
      await expect.poll(() => home.call("owner", "approval.list")).toHaveLength(1);
      return (await home.call("owner", "approval.list"))[0];
    },
  };
}

test("a ticket gives one sandbox, to its own host, for the command that was reviewed", async () => {
  const { home, workspace, propose, run } = await startCoder({ principals: { other: { role: "host" } } });
  const { ticket, ...verdict } = await propose("mytool build");
  expect(verdict).toMatchObject({ decision: "allow", confined: true, reason_code: "confined" });

  await expect(run(ticket, "mytool build; rm -rf src")).rejects.toThrow("not the command that was reviewed");
  await expect(run(ticket, "mytool build", "other")).rejects.toThrow("used or has expired");
  await expect(run(ticket, "mytool build", "porter")).rejects.toMatchObject({ code: "forbidden" });
  const { confinement } = await run(ticket, "mytool build");
  expect(confinement).toMatchObject({ write: [workspace], secrets: [], named_hosts: [], public_hosts: [] });
  expect(confinement.hidden).toContain(home.paths.dir);
  expect(confinement.widened).toBeUndefined();
  await expect(run(ticket, "mytool build")).rejects.toThrow("used or has expired");
  expect(await home.audit({ kind: "confined" })).toMatchObject([{ actor: "coder", call_id: "one" }]);
});

test("a call that was reviewed twice still runs once", async () => {
  const { propose, run } = await startCoder();
  const [first, second] = [await propose("mytool"), await propose("mytool")];
  await run(second.ticket, "mytool");
  await expect(run(first.ticket, "mytool")).rejects.toThrow("used or has expired");
});

test("a denied call has no ticket, and a refused one loses its ticket with the turn", async () => {
  const { home, says, propose, run } = await startCoder();
  expect(await propose("skillguard thaw")).not.toHaveProperty("ticket");
  for (const endTurn of [() => says("No."), () => home.call("coder", "review.end", { session: "chat" })]) {
    const { decision, ticket } = await propose(UPLOAD);
    expect(decision).toBe("ask");
    await endTurn();
    await expect(run(ticket, UPLOAD)).rejects.toThrow("used or has expired");
  }
});

test("a yes widens the sandbox of that call by what was asked, and of no later call", async () => {
  const { home, workspace, propose, run, metrics } = await startCoder();
  const asked = await propose(UPLOAD);
  expect(asked.reason).toContain("sends to https://files.example.com/");
  expect(asked.reason).toContain("this once may reach files.example.com");
  const widened = (await run(asked.ticket, UPLOAD)).confinement;
  expect(widened).toMatchObject({ named_hosts: ["files.example.com"], write: [workspace], secrets: [], widened: {} });

  const later = await propose("mytool", { call_id: "two" });
  expect((await run(later.ticket, "mytool")).confinement.named_hosts).toEqual([]);
  expect((await home.audit({ kind: "confined" })).map((row) => row.widened)).toEqual([
    ["reach files.example.com"],
    undefined,
  ]);
  expect(await metrics()).toContain('skillguard_confined_calls_total{host="coder",sandbox="widened"} 1');
  expect(await metrics()).toContain('skillguard_reviews_total{host="coder",decision="ask",reason_code="network"} 1');
});

test("a call that ran without its ticket is flagged", async () => {
  const { home, about, propose, run, outcomes } = await startCoder();
  await run((await propose("ls", { call_id: "wrapped" })).ticket, "ls");
  await propose("ls", { call_id: "bare" });
  for (const id of ["wrapped", "bare"]) await home.call("coder", "review.result", about(id));
  expect(await outcomes()).toEqual(["wrapped ran", "bare ran_unconfined"]);
  expect(await home.alerts()).toEqual(["unreviewed_call coder"]);
});

test("a background call may use its ticket after its result, and is flagged if it never does", async () => {
  const { home, about, propose, run, outcomes } = await startCoder();
  const { ticket } = await propose("mytool", { call_id: "late" });
  await propose("mytool", { call_id: "bare" });
  for (const id of ["late", "bare"]) await home.call("coder", "review.result", { ...about(id), background: true });
  await home.call("coder", "review.end", { session: "chat" });
  await run(ticket, "mytool");
  home.clock.advance(31);
  await expect.poll(outcomes).toEqual(["late ran", "bare ran", "bare ran_unconfined"]);
});

test("what the sandbox stopped, and a snapshot that failed, are on record", async () => {
  const { home, about, metrics } = await startCoder();
  await home.call("coder", "review.report", { ...about("one"), stopped: [{ kind: "fetch", target: "example.com" }] });
  await home.call("coder", "review.report", { session: "chat", snapshot_failure: "the disk is full" });
  expect(await home.audit({ stopped: true })).toMatchObject([{ kind: "sandbox_stop", call_id: "one" }]);
  expect(await home.alerts()).toEqual(["snapshot_failed coder"]);
  expect(await metrics()).toContain('skillguard_sandbox_stops_total{host="coder",kind="fetch"} 1');
});

test.each([
  ["a host has no prompt", {}, ["confine"]],
  ["the config says hold", { without_model: "hold" }, BOTH],
])("an owner answers when %s", async (_, review, can) => {
  const { home, propose, run, nextHold } = await startCoder({ review });
  const unanswered = await propose(UPLOAD, { can, wait_sec: 0.05 });
  expect(unanswered).toMatchObject({ decision: "deny", reason_code: "held" });
  expect(unanswered).not.toHaveProperty("ticket");

  const hold = await nextHold();
  expect(hold.reason).toContain("sends to https://files.example.com/");
  await home.call("owner", "approval.approve", { id: hold.id });
  const { ticket, ...verdict } = await propose(UPLOAD, { can });
  expect(verdict).toMatchObject({ decision: "allow", reason_code: "approved", confined: true });
  expect((await run(ticket, UPLOAD)).confinement.named_hosts).toEqual(["files.example.com"]);

  const again = propose(UPLOAD, { can });
  await home.call("owner", "approval.reject", { id: (await nextHold()).id });
  expect(await again).toEqual({
    decision: "deny",
    reason_code: "rejected",
    reason: expect.any(String),
    confining: true,
  });
});

test.each([
  ["a host that says nothing", {}, [], "deny", "not_understood"],
  ["a host that can only ask", {}, ["ask"], "ask", "not_understood"],
  ["confine: off", { confine: "off" }, BOTH, "ask", "not_understood"],
  ["confine: off and no prompt", { confine: "off" }, ["confine"], "deny", "not_understood"],
  ["confine: required and no sandbox", { confine: "required" }, ["ask"], "deny", "no_sandbox"],
  ["observe mode", { mode: "observe" }, BOTH, "allow", "confined"],
])("%s gets no ticket", async (_, review, can, decision, reason_code) => {
  const { propose } = await startCoder({ review });
  expect(await propose("mytool build", { can })).toEqual({ decision, reason_code, reason: expect.any(String) });
});

test("calls that an owner has rejected leave room for new questions", async () => {
  const { home, propose, nextHold } = await startCoder();
  for (let call = 0; call <= MAX_HOLDS; call++) {
    const verdict = propose(`${UPLOAD}${call}`, { can: ["confine"] });
    await home.call("owner", "approval.reject", { id: (await nextHold()).id });
    expect(await verdict).toHaveProperty("reason_code", "rejected");
  }
});

test("observe mode asks nobody, and records the question", async () => {
  const { home, propose } = await startCoder({ review: { mode: "observe", without_model: "hold" } });
  expect(await propose(UPLOAD)).toMatchObject({ decision: "allow", would_deny: true });
  expect(await home.audit({ kind: "review" })).toMatchObject([{ decision: "ask", observed: true }]);
});
