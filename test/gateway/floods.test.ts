// Tests that a flood is kept apart from everyone else. How soon a freeze is answered is measured in bench/freezing.ts.
import { expect, test, vi } from "vitest";
import { parseRequest } from "../../core/protocol/operations/request.ts";
import { createRequestQueue } from "../../services/gateway/requests/request-queue.ts";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";
import { envelope, startHome } from "../support/home.ts";
import { http } from "../support/raw.ts";

const times = (count, make) => Array.from({ length: count }, (_, nth) => make(nth));
const withKeys = (count) => Object.fromEntries(times(count, (nth) => [`k${nth}`, 1]));
const codeOf = (answer) =>
  answer.then(
    () => "ok",
    ({ code }) => code,
  );

test.each([
  ["keys", withKeys(80_000), "10000 keys"],
  ["keys in many objects", { list: times(20_000, () => ({ a: 1 })) }, "10000 keys"],
  ["items", { list: times(200_000, () => 0) }, "50000 values"],
  ["empty lists", { list: times(30_000, () => []) }, "50000 values"],
])("a request with too many %s is refused on either transport, and the limit is named", async (_, args, limit) => {
  const home = await startHome({}, { skills: [] });
  const body = envelope("porter", { payload: { action: UNLOCK, args } });
  const refusal = { code: "too_large", message: expect.stringContaining(limit) };
  await expect(home.call("porter", "dry_run", body)).rejects.toMatchObject(refusal);
  expect((await http(home, "/v1/dry_run", { as: "porter", body })).body.error).toMatchObject(refusal);
});

test("punctuation in text counts as neither keys nor values", () => {
  const request = { path: "C:\\", text: '\\":,[{'.repeat(60_000), more: withKeys(9000) };
  expect(parseRequest(Buffer.from(JSON.stringify(request)))).toEqual(request);
});

test("a principal whose requests are slow is refused, while others are served, until it has earned more time", async () => {
  const home = await startHome();
  // Each turn seems to take a second, by the processor's clock and by the monotonic clock.
  const realNow = performance.now.bind(performance);
  let taken = 0;
  const cpu = vi.spyOn(process, "cpuUsage").mockImplementation((before) => {
    if (before) taken += 1000;
    return { user: 1e6, system: 0 };
  });
  vi.spyOn(performance, "now").mockImplementation(() => realNow() + taken);

  const refusalOf = (id) => home.call(id, "state").then(() => "none", String);
  await expect.poll(() => refusalOf("porter")).toMatch(/25% of the gateway's time .* try again in \d s/);
  expect(await refusalOf("butler")).toBe("none");

  cpu.mockRestore();
  home.clock.advance(10);
  expect(await refusalOf("porter")).toBe("none");
});

test("principals take turns, and each one's requests stay in order", async () => {
  const enqueue = createRequestQueue(() => {});
  const served = [];
  const ask = (principal, nth) => enqueue(principal, 1, async () => served.push(`${principal} ${nth}`));
  await Promise.all([...times(1000, (nth) => ask("porter", nth)), ask("phone", 0)]);
  expect(served.indexOf("phone 0")).toBeLessThanOrEqual(32);
  expect(served.filter((name) => name.startsWith("porter"))).toEqual(times(1000, (nth) => `porter ${nth}`));
});

/** Starts a flood of sends, and resolves once the first has been answered. */
async function floodOfSends(home) {
  const porter = await home.as("porter");
  const flood = times(1500, () => porter.command(UNLOCK, { wait: false }).catch(({ code }) => ({ code })));
  await flood[0];
  return { answers: Promise.all(flood) };
}

test("an owner's freeze overtakes the sends that an agent has waiting", async () => {
  const home = await startHome({ limits: { requests_per_sec: 10_000 } });
  const { answers } = await floodOfSends(home);
  await home.call("owner", "freeze");
  expect((await answers).at(-1).failed).toContainEqual(expect.objectContaining({ id: "frozen" }));
});

test("an agent's queued requests are refused once its credential is revoked", async () => {
  const home = await startHome({ limits: { requests_per_sec: 10_000 } });
  const { answers } = await floodOfSends(home);
  await home.call("owner", "credential.revoke", { id: "porter" });
  await (await home.as("porter")).close();
  await answers;
  const [{ seq }] = await home.audit({ kind: "credential_revoked" });
  expect(await home.audit({ actor: "porter", after: seq })).toEqual([]);
});

test("an owner who is over the rate limit can still freeze and revoke", async () => {
  const home = await startHome({ limits: { requests_per_sec: 1 } }, { skills: [] });
  const codes = await Promise.all(times(1200, () => codeOf(home.call("owner", "state"))));
  expect(codes.at(-1)).toBe("rate_limited");
  expect(await home.call("owner", "freeze")).toEqual({ frozen: true });
  expect(await home.call("owner", "lease.revoke_all")).toMatchObject({ revoked: 0 });
});

test("an adapter that has used up its requests on reports can still claim", async () => {
  const home = await startHome({ limits: { requests_per_sec: 1 }, ...ADAPTER_AWAY });
  await home.command("owner", UNLOCK, { id: "r-1", wait: false });
  const report = () => home.call("house", "device.report", { device: "lamp", state: "off", live: false });
  expect(await Promise.all(times(1200, () => codeOf(report())))).toContain("rate_limited");
  expect((await home.call("house", "claim", { requester_id: "owner", task_id: "r-1" })).kind).toBe("granted");
});

test("a principal whose role changes is served once, in its new role", async () => {
  const home = await startHome();
  await home.reload({ principals: { screen: { role: "owner" } } });
  await home.call("screen", "lease.grant", { grantee: "porter", scope: [UNLOCK] });
  expect(await home.call("owner", "lease.list")).toHaveLength(1);
});
