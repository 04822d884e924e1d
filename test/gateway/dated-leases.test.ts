import { expect, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";
import { refuseStoreWrites } from "../support/store.ts";

const statuses = async (home) => (await home.call("owner", "lease.list", { all: true })).map(({ status }) => status);

async function homeWithLeaseOnly(changes = {}) {
  const home = await startHome(changes, { skills: [] });
  await home.install({ action: UNLOCK, lease: "required" });
  return home;
}

test("a dated lease works only between its dates, through a restart and an unsynchronised clock", async () => {
  const home = await homeWithLeaseOnly({ timezone: "Asia/Tokyo" });
  const day = new Date((home.clock.now() + 3 * DAY) * 1000).toISOString().slice(0, 10);
  const lease = await home.grant({ from: `${day}T15:00`, until: `${day}T18:00` });
  await home.grant({ from: lease.starts_at + 7 * DAY });
  expect(lease).toMatchObject({ status: "not_started", starts_at: Date.parse(`${day}T06:00Z`) / 1000 });
  expect((await home.command("porter", UNLOCK)).failed).toEqual([
    { id: "lease", reason: expect.stringContaining(`has not started: it starts at ${day}T15:00:00+09:00`) },
  ]);

  await home.restart(() => home.clock.advance(lease.starts_at - home.clock.now()));
  home.clock.isSynchronised = false;
  expect(await statuses(home)).toEqual(["waiting", "waiting"]);
  home.clock.isSynchronised = true;
  expect((await home.command("porter", UNLOCK)).outcome).toBe("confirmed");

  home.clock.advance(3 * HOUR);
  expect([idsOf(await home.command("porter", UNLOCK)), await statuses(home)]).toEqual([
    ["lease"],
    ["expired", "not_started"],
  ]);
});

test("a step of the clock moves no date, and revives no lease that ran out", async () => {
  const home = await homeWithLeaseOnly();
  await home.grant({ until: home.clock.now() + 60 });
  const { starts_at, expires_at } = await home.grant({ from: home.clock.now() + DAY });
  home.clock.advance(120);

  for (const [seconds, status] of [
    [400 * DAY, "expired"],
    [-400 * DAY, "not_started"],
    [-HOUR, "not_started"],
  ]) {
    home.clock.step(seconds);
    expect(await statuses(home)).toEqual(["expired", status]);
  }
  await home.restart(() => home.clock.step(-HOUR));
  expect(await statuses(home)).toEqual(["expired", "not_started"]);
  expect(await home.call("owner", "lease.list")).toMatchObject([{ starts_at, expires_at }]);

  home.clock.step(400 * DAY);
  await home.call("owner", "lease.revoke_all", { grantee: "porter" });
  home.clock.step(-400 * DAY);
  expect(await statuses(home)).toEqual(["expired", "revoked"]);
});

test("revoking an agent's leases takes those that start later too, and outlives a full disk", async () => {
  const home = await homeWithLeaseOnly();
  for (const terms of [{}, { from: home.clock.now() + DAY }, { grantee: "butler" }]) await home.grant(terms);
  await expect(home.call("owner", "lease.revoke_all", { grantee: "portr" })).rejects.toThrow('Did you mean "porter"?');

  const makeRoom = refuseStoreWrites(home);
  expect(await home.call("owner", "lease.revoke_all", { grantee: "porter" })).toMatchObject({ revoked: 2 });
  expect(await statuses(home)).toEqual(["revoked", "revoked", "active"]);
  await home.restart(makeRoom);
  expect(await statuses(home)).toEqual(["revoked", "revoked", "active"]);
});
