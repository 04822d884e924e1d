import { expect, test } from "vitest";
import { openStore } from "../../services/store/index.ts";
import { skillguard } from "../support/cli.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";

const tryDoor = (home, options = {}) => home.command("porter", UNLOCK, { dryRun: true, ...options });

test("a dead lease admits nothing, even under a policy that only asks who issued it", async () => {
  const home = await startHome({}, { skills: [] });
  await home.install({ action: UNLOCK, guards: [{ field: "state.lease.issuer", op: "eq", value: "owner" }] });
  const why = async ({ id }) => (await tryDoor(home, { lease: id })).failed.map(({ reason }) => reason).join();

  expect(await why(await home.grant())).toBe("");
  expect(await why(await home.grant({ grantee: "butler" }))).toContain("belongs to butler");
  expect(await why(await home.grant({ scope: ["lock(front_door)"] }))).toContain(`but not ${UNLOCK}`);
  expect(await why({ id: "l-made-up" })).toContain("there is no lease l-made-up");

  const revoked = await home.call("owner", "lease.revoke", { id: (await home.grant()).id });
  expect(await why(revoked)).toContain("was revoked");

  const spent = await home.grant({ uses: 1 });
  await home.command("porter", UNLOCK, { lease: spent.id });
  expect(await why(spent)).toContain("no uses left");

  const brief = await home.grant({ duration_sec: 10 });
  home.clock.advance(10);
  expect(await why(brief)).toContain("expired");

  const superseded = await home.grant();
  await home.call("owner", "lease.revoke_all");
  expect(await why(superseded)).toContain("superseded");
  expect(await home.call("owner", "lease.list")).toEqual([]);
});

test("with no lease named, a living one is found among the dead, and otherwise the nearest miss is reported", async () => {
  const home = await startHome();
  const near = await home.welcome();
  await home.grant({ scope: ["on(lamp)"] });
  await home.call("owner", "lease.revoke", { id: near.id });
  expect((await tryDoor(home)).failed).toEqual([{ id: "lease", reason: `lease ${near.id} was revoked` }]);
  await home.grant();
  expect((await tryDoor(home)).decision).toBe("allow");
});

test("weekly hours follow the home's time zone", async () => {
  const home = await startHome({ timezone: "Asia/Tokyo" });
  const mondayNoonInTokyo = Date.UTC(2030, 0, 7, 3) / 1000;
  home.clock.step(mondayNoonInTokyo - home.clock.now());
  await home.welcome({ hours: ["mon-fri 09:00-17:00"], duration_sec: 86400 });
  expect((await tryDoor(home)).decision).toBe("allow");

  home.clock.advance(6 * 3600);
  await home.observe("phone", "presence", true);
  expect((await tryDoor(home)).failed[0].reason).toContain("is good only mon-fri 09:00-17:00, and it is mon 18:00");
});

test("a grant with a misspelt agent, device or hours is refused", async () => {
  const home = await startHome();
  await expect(home.grant({ grantee: "portr" })).rejects.toThrow('Did you mean "porter"?');
  await expect(home.grant({ grantee: "phone" })).rejects.toMatchObject({ code: "invalid" });
  await expect(home.grant({ scope: ["unlock(shed)"] })).rejects.toThrow('unknown device "shed"');
  await expect(home.grant({ hours: ["weekdays"] })).rejects.toThrow("mon-fri 09:00-17:00");
  const monday = { from: "2030-01-07", until: "2030-01-07" };
  await expect(home.grant({ ...monday, hours: ["Tue 09:00 - 12:00"] })).rejects.toThrow("before its hours come");
  await expect(home.grant({ uses: 0 })).rejects.toMatchObject({ code: "invalid" });
  expect(await home.call("owner", "lease.list", { all: true })).toEqual([]);
});

test("granting a lease warns of an action with no policy, and names the opener of a relay", async () => {
  const garage = { kind: "cover", driver: "opener", relay: "button", closed: "shut" };
  const facts = { shut: { type: "boolean", sources: ["phone"] } };
  const home = await startHome({ facts, ...devices({ button: simulated("relay"), garage }) }, { skills: ["lock"] });
  const scope = [UNLOCK, "on(lamp)", "pulse(button)"];
  const { code, stderr } = await skillguard("lease", "grant", "porter", ...scope, "--home", home.paths.dir);
  expect(code).toBe(0);
  expect(stderr.trimEnd().split("\n")).toEqual([
    expect.stringMatching(/^warning: button is the relay of the opener garage, .*grant open\(garage\)/),
    expect.stringMatching(/^warning: no installed Skill has a policy for on\(lamp\), .*skillguard skill add/),
  ]);
});

test("an agent lists only its own leases", async () => {
  const home = await startHome();
  await home.grant();
  await home.grant({ grantee: "butler" });
  expect(await home.call("butler", "lease.list")).toMatchObject([{ grantee: "butler" }]);
});

test("leases come a page at a time, oldest first, and ended ones take no room in a page", async () => {
  const home = await startHome();
  const ids = [];
  for (const grantee of ["porter", "butler", "porter", "porter", "butler"])
    ids.push((await home.grant({ grantee })).id);
  await home.call("owner", "lease.revoke", { id: ids[2] });
  const page = async (as, input) => (await home.call(as, "lease.list", input)).map(({ id }) => ids.indexOf(id));

  expect(await page("owner", {})).toEqual([0, 1, 3, 4]);
  expect(await page("owner", { limit: 3 })).toEqual([0, 1, 3]);
  expect(await page("owner", { limit: 1, after: ids[2] })).toEqual([3]);
  expect(await page("owner", { limit: 2, after: ids[1], all: true })).toEqual([2, 3]);
  expect(await page("owner", { after: ids[4] })).toEqual([]);
  expect(await page("butler", { after: ids[1] })).toEqual([4]);
  await expect(page("butler", { after: ids[0] })).rejects.toMatchObject({ code: "not_found" });
  await expect(page("owner", { after: "l-gone" })).rejects.toThrow("list again without `after`");
});

test("pages of large leases each fit in an answer, and together hold every lease", async () => {
  const home = await startHome();
  const { status: _, ...lease } = await home.grant();
  const scope = Array.from({ length: 100 }, (_, index) => `unlock(${"door".repeat(12)}_${index})`);
  await home.restart(() => {
    const store = openStore(home.paths.store);
    store.transaction("lazy", () => {
      for (let index = 1; index < 400; index++) store.leases.put({ ...lease, id: `l-${index}`, scope, boot: "" });
    });
    store.close();
  });

  const page = await home.call("owner", "lease.list", { limit: 1000 });
  expect(JSON.stringify(page).length).toBeLessThanOrEqual(1024 * 1024);
  const { stdout } = await skillguard("lease", "list", "--json", "--credential", home.paths.credential("owner"));
  expect(new Set(JSON.parse(stdout).map(({ id }) => id)).size).toBe(400);
});

test("removing a principal revokes the leases that it held or issued, for good", async () => {
  const home = await startHome({ principals: { guest: { role: "owner" } } });
  await home.call("guest", "lease.grant", { grantee: "butler", scope: [UNLOCK] });
  await home.grant();
  await home.reload({ principals: { guest: undefined, porter: undefined } });
  await home.reload({ principals: { guest: { role: "owner" }, porter: { role: "agent" } } });
  expect(await home.call("owner", "lease.list", { all: true })).toMatchObject([
    { status: "revoked" },
    { status: "revoked" },
  ]);
  expect(idsOf(await home.command("butler", UNLOCK))).toContain("lease");
});

test("an ended lease says why and when it ended, and a revocation's row says whose lease it was", async () => {
  const home = await startHome();
  await home.welcome({ uses: 1 });
  await home.command("porter", UNLOCK);
  const expired = await home.grant({ duration_sec: 5 });
  await home.pass(10);
  await home.call("owner", "lease.revoke", { id: (await home.grant({ grantee: "butler" })).id });
  await home.grant({ hours: ["00:00 – 24:00 "] });
  await home.call("owner", "lease.revoke_all");
  await home.call("owner", "lease.revoke", { id: expired.id });

  const { ended_leases } = await home.call("screen", "access.list");
  const at = expect.closeTo(home.clock.now(), -2);
  expect(ended_leases.map(({ ended }) => ended)).toEqual([
    { why: "superseded", at, by: "owner" },
    { why: "revoked", at, by: "owner" },
    { why: "expired", at: expired.expires_at },
    { why: "spent", at },
  ]);
  expect(ended_leases[0].hours).toEqual(["00:00-24:00"]);
  expect(await home.audit({ kind: "lease_revoked" })).toMatchObject([{ grantee: "butler", scope: [UNLOCK] }, {}]);
  expect(await home.audit({ kind: "leases_superseded" })).toMatchObject([{ grantees: ["porter"] }]);

  await home.grant({ scope: ["on(lamp)"] });
  await home.grant();
  const [porter] = (await home.call("owner", "access.list", { limit: 1 })).agents;
  expect(porter).toMatchObject({ leases: [{}], older_leases: { count: 1, abilities: [{ what: ["Turn on Lamp"] }] } });
  await expect(home.call("porter", "access.list")).rejects.toMatchObject({ code: "forbidden" });
});
