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
