import { expect, test } from "vitest";
import { DAY } from "../../core/base/time.ts";
import { UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";

/** The date of a Tuesday that is at least a week away, and of the day after it. */
function laterTuesday(now) {
  const days = 7 + ((9 - new Date(now * 1000).getUTCDay()) % 7);
  return [days, days + 1].map((ahead) => new Date((now + ahead * DAY) * 1000).toISOString().slice(0, 10));
}

test("an owner can try an agent's Tuesday rule on any day, and nothing is spent", async () => {
  const home = await startHome({ timezone: "America/New_York" }, { skills: [] });
  await home.install({
    action: UNLOCK,
    lease: "required",
    guards: [
      { id: "hours", field: "state.clock", op: "within_hours", hours: ["tue 09:00-12:00"] },
      { id: "present", field: "state.presence", op: "quorum", value: true, count: 1, duration_sec: 30 },
      { id: "fresh", field: "state.presence_observed_at", op: "fresher_than", duration_sec: 30 },
    ],
  });
  const [tuesday, wednesday] = laterTuesday(home.clock.now());
  await home.welcome({ from: tuesday, until: tuesday, uses: 1 });
  const tryAt = (at, agent = "porter") => home.command("owner", UNLOCK, { dryRun: true, at, agent });

  expect(await tryAt(`${tuesday}T09:00`)).toMatchObject({
    decision: "allow",
    requester_id: "porter",
    assumed: expect.arrayContaining([expect.stringContaining("tue 09:00"), expect.stringContaining("as fresh as")]),
  });
  expect(await home.audit({ kind: "decision" })).toMatchObject([
    { actor: "owner", dry_run: true, as_agent: "porter", as_of: expect.any(Number) },
  ]);
  expect(idsOf(await tryAt(`${tuesday}T12:00`))).toEqual(["hours"]);
  expect(idsOf(await tryAt(`${wednesday}T10:00`))).toEqual(["hours", "lease"]);
  expect(idsOf(await tryAt(`${tuesday}T10:00`, "butler"))).toEqual(["lease"]);
  home.clock.advance(60);
  expect(idsOf(await tryAt(`${tuesday}T10:00`))).toEqual(["present", "fresh"]);
  expect([home.moves(), await home.call("owner", "lease.list")]).toMatchObject([[], [{ uses_left: 1 }]]);

  await expect(tryAt(tuesday, "portr")).rejects.toThrow('Did you mean "porter"?');
  await expect(home.command("owner", UNLOCK, { at: tuesday })).rejects.toThrow("nothing was sent");
  for (const options of [{ at: tuesday }, { agent: "butler" }])
    await expect(home.command("porter", UNLOCK, { dryRun: true, ...options })).rejects.toMatchObject({
      code: "forbidden",
    });
});

test("budgets and conditions for approval follow the time of a dry run", async () => {
  const night = { field: "state.clock", op: "within_hours", hours: ["22:00-06:00"] };
  const home = await startHome({}, { skills: [] });
  await home.install({ action: UNLOCK, lease: "required", approval: { when: [night] } });
  await home.install({ action: "on(lamp)", lease: "required", budget: [{ count: 1, per_sec: 3600 }] }, "lamp");
  await home.grant({ scope: [UNLOCK, "on(lamp)"], duration_sec: 30 * DAY });
  await home.command("porter", "on(lamp)");
  const tryAt = (action, at) => home.command("owner", action, { dryRun: true, at, agent: "porter" });

  const now = home.clock.now();
  const lampAfter = async (seconds) => idsOf(await tryAt("on(lamp)", now + seconds));
  expect(await Promise.all([-60, 3500, 3700].map(lampAfter))).toEqual([[], ["budget"], []]);
  const [day] = laterTuesday(now);
  const decisionAt = async (time) => (await tryAt(UNLOCK, `${day}T${time}`)).decision;
  expect(await Promise.all(["21:59", "22:00"].map(decisionAt))).toEqual(["allow", "hold"]);
  expect((await tryAt(UNLOCK, `${day}T22:00`)).reason).toMatch(/needs approval by 1 owner; the time is tue 22:00/);
  expect(await home.call("owner", "approval.list")).toEqual([]);
});
