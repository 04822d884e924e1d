import { expect, test } from "vitest";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { http } from "../support/raw.ts";

const sendBy = (home, deadline, fields = {}, as = "owner") =>
  home.call(as, "send", envelope(as, { deadline, ...fields }));

test("a command that arrives after its deadline, by the gateway's clock, is blocked and says how late it was", async () => {
  const home = await startHome();
  const deadline = home.clock.now() + 10;
  await home.pass(70);
  const late = await sendBy(home, deadline);
  expect(late.failed).toEqual([{ id: "deadline", reason: expect.stringMatching(/^it arrived 6\d s after .* send/) }]);
  expect(idsOf(await sendBy(home, deadline, { recipient_id: "porter", payload: {} }))).toEqual(["deadline"]);

  const { id } = await sendBy(home, home.clock.now() + 10);
  expect((await home.ended(id)).outcome).toBe("confirmed");
  expect(home.moves()).toEqual([UNLOCK]);
});

test.each([
  ["its deadline, where that comes first", 10, 11],
  ["its policy's expiry, which a later deadline does not extend", 3600, 31],
])("an unclaimed command expires at %s", async (_, within, waited) => {
  const home = await startHome(ADAPTER_AWAY);
  const { id, decision } = await sendBy(home, home.clock.now() + within);
  expect(decision).toBe("allow");
  home.clock.advance(waited);
  expect((await home.call("house", "claim", { requester_id: "owner", task_id: id })).kind).not.toBe("granted");
  expect((await home.ended(id)).outcome).toBe("expired");
});

test("the time that a command is held for an owner does not count against its deadline", async () => {
  const home = await startHome({}, { skills: [] });
  await home.install({ action: UNLOCK, lease: "required", approval: "required" });
  await home.grant();
  const { id, approval_id } = await sendBy(home, home.clock.now() + 10, {}, "porter");
  await home.pass(40);
  await home.call("owner", "approval.approve", { id: approval_id });
  expect((await home.ended(id)).outcome).toBe("confirmed");
});

test("an HTTP request that arrives after the deadline in its header does nothing", async () => {
  const home = await startHome();
  await home.call("owner", "freeze");
  const thawBy = (deadline) =>
    http(home, "/v1/thaw", { as: "owner", body: {}, headers: { "skillguard-deadline": String(deadline) } });
  const deadline = home.clock.now() + 10;
  await home.pass(70);

  expect(await thawBy(deadline)).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining("after its deadline") } },
  });
  for (const nonsense of ["", "soon", "Infinity"])
    expect((await thawBy(nonsense)).body.error.message).toContain("must be a time in epoch seconds");
  expect((await home.call("owner", "state")).frozen).toBe(true);
  expect((await thawBy(home.clock.now() + 10)).body).toEqual({ frozen: false });
});

test("an observation that arrives after the deadline in its header leaves the last value standing", async () => {
  const home = await startHome();
  await home.welcome();
  const headers = { "skillguard-deadline": String(home.clock.now() - 1) };
  const late = await http(home, "/v1/observe", { as: "phone", body: { fact: "presence", value: false }, headers });
  expect(late.status).toBe(400);
  expect((await home.command("porter", UNLOCK)).outcome).toBe("confirmed");
});
