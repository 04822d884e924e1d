import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../services/store/index.ts";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { envelope, startHome } from "../support/home.ts";

const codesOf = async (calls) => (await Promise.allSettled(calls)).map(({ reason }) => reason?.code ?? "ok");
const times = (count, call) => Array.from({ length: count }, call);

test("requests over the rate limit are refused, counted in one row, and do not hold up others", async () => {
  const home = await startHome({ limits: { requests_per_sec: 3 } });
  const codes = await codesOf(times(100, () => home.command("porter", UNLOCK)));
  const refused = codes.filter((code) => code === "rate_limited").length;
  expect(refused).toBeGreaterThan(0);
  expect((await home.command("owner", UNLOCK)).outcome).toBe("confirmed");

  await home.restart();
  const rows = await home.audit({ actor: "porter" });
  expect(rows.filter(({ kind }) => kind === "rate_limited")).toMatchObject([{ count: refused }]);
  expect(rows).toHaveLength(100 - refused + 1);
});

test("an agent that has used up its records can still read, and earns more as the day goes on", async () => {
  const home = await startHome({ limits: { records_per_day: 24 } });
  for (let sent = 0; sent < 24; sent++) expect((await home.command("porter", UNLOCK)).decision).toBe("block");

  await expect(home.command("porter", UNLOCK)).rejects.toThrow(/over its limit of 24 records a day .* try again in/);
  expect(await home.audit({ actor: "porter" })).toHaveLength(24);
  expect((await home.call("porter", "state")).frozen).toBe(false);
  expect((await home.command("butler", UNLOCK)).decision).toBe("block");

  home.clock.advance(3600);
  expect((await home.command("porter", UNLOCK)).decision).toBe("block");
});

test("an agent that is out of records can still withdraw its command", async () => {
  const home = await startHome({ limits: { records_per_day: 1 }, ...ADAPTER_AWAY });
  await home.welcome();
  await home.command("porter", UNLOCK, { id: "r-1", wait: false });
  await expect(home.command("porter", UNLOCK)).rejects.toMatchObject({ code: "rate_limited" });
  await home.send("porter", { type: "cancel", recipient_id: "front_door", task_id: "r-1" });
  expect((await home.ended("r-1")).outcome).toBe("canceled");
});

test("not even operations that may overdraw can flood the audit trail", async () => {
  const home = await startHome({ limits: { records_per_day: 5 } });
  const codes = [];
  while (codes.length < 15) codes.push(...(await codesOf([home.observe("porter", "presence", true, { age: null })])));
  expect(codes).toEqual([...Array(10).fill("forbidden"), ...Array(5).fill("rate_limited")]);
});

test("an agent within its rate cannot use up the adapter's", async () => {
  const home = await startHome({ limits: { requests_per_sec: 2 } });
  await home.grant({ scope: ["off(lamp)"] });
  await Promise.all(times(15, (_, nth) => home.command("porter", "off(lamp)", { id: `r-${nth}`, wait: false })));
  await home.ended("r-14");
  await home.restart();
  expect(await home.audit({ kind: "rate_limited" })).toEqual([]);
});

test("old messages are deleted even when newer ones are stored before them", async () => {
  const store = openStore(join(folder(), "store.db"));
  onTestFinished(store.close);
  const dates = [9, 9, 9, 1, 9, 1, 1];
  for (const [nth, at] of dates.entries()) store.messages.put({ sender: "porter", id: `${nth}`, at });
  for (let place = 0; place !== undefined; ) place = store.messages.deleteOlderThan(5, place, 2);
  expect(dates.map((_, nth) => store.messages.get("porter", `${nth}`)?.at)).toEqual(
    dates.map((at) => (at < 5 ? undefined : at)),
  );
});

test("a large message uses up records by its size", async () => {
  const home = await startHome({ limits: { records_per_day: 10 } });
  const largeMessage = () => envelope("porter", { recipient_id: "butler", payload: { text: "x".repeat(200_000) } });
  expect((await home.call("porter", "send", largeMessage())).decision).toBe("allow");
  await expect(home.call("porter", "send", largeMessage())).rejects.toMatchObject({ code: "rate_limited" });
});

test("an owner is never out of records", async () => {
  const home = await startHome({ limits: { records_per_day: 1 } });
  for (let sent = 0; sent < 3; sent++) expect((await home.command("owner", "on(lamp)")).outcome).toBe("confirmed");
});

test("a flooding agent gets no answers for a moment, while others are served", async () => {
  const home = await startHome({ limits: { requests_per_sec: 5 } });
  const answer = async () => (await codesOf([home.call("porter", "state")]))[0];

  let answered = 0;
  while ((await answer()) !== "unavailable") expect(++answered).toBeLessThan(5000);
  expect((await home.command("owner", UNLOCK)).outcome).toBe("confirmed");
  await expect.poll(answer, { interval: 300 }).toBe("ok");
});

test("a malformed command does not fail the commands that arrive with it", async () => {
  const home = await startHome();
  const payloads = [{ action: UNLOCK }, { action: 7 }, { action: UNLOCK }];
  const sent = payloads.map((payload) => home.call("porter", "send", envelope("porter", { payload })));
  expect(await codesOf(sent)).toEqual(["ok", "invalid", "ok"]);
});
