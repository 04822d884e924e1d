// To the gateway, a stall is a leap of both clocks between two turns of the event loop.
// test/faults/stall.test.ts pauses a real process.
import { expect, test, vi } from "vitest";
import { startMqttHome } from "../support/adapter-home.ts";
import { UNLOCK } from "../support/config.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";
import { http } from "../support/raw.ts";

/** Stops both clocks, so that only the function that is returned moves them. */
function holdClocks() {
  let [steady, wall] = [performance.now(), Date.now()];
  vi.spyOn(performance, "now").mockImplementation(() => steady);
  vi.spyOn(Date, "now").mockImplementation(() => wall);
  return (seconds) => {
    steady += seconds * 1000;
    wall += seconds * 1000;
  };
}

const post = (home, value) => http(home, "/v1/observe", { as: "phone", body: { fact: "presence", value } });
const obstacles = async (home) => idsOf(await home.command("porter", UNLOCK, { dryRun: true }));

test.each([
  ["HTTP", (home) => post(home, true)],
  ["NATS", (home) => home.call("phone", "observe", { fact: "presence", value: true })],
])("an undated observation that comes over %s just after a stall is as old as the stall", async (_, observe) => {
  const home = await startHome();
  await home.grant();
  const pass = holdClocks();
  pass(62);
  await observe(home);
  expect(await obstacles(home)).toEqual(["fresh"]);

  for (const seconds of [0.6, 0.6]) {
    pass(seconds);
    await home.call("owner", "hello");
  }
  await observe(home);
  expect(await obstacles(home)).toEqual([]);
});

test("an observation is fresh after a short stall, or if it has a date", async () => {
  const home = await startHome();
  await home.grant();
  const pass = holdClocks();
  pass(3);
  await post(home, true);
  expect(await obstacles(home)).toEqual([]);
  pass(62);
  await home.observe("phone", "presence", true);
  expect(await obstacles(home)).toEqual([]);
});

test("word that nobody is here counts, though it may have waited", async () => {
  const home = await startHome();
  await home.grant();
  holdClocks()(62);
  await home.observe("phone", "presence", true);
  await post(home, false);
  expect(await obstacles(home)).toContain("present");
});

test("an observation that may have waited does not overrule a dated one that says otherwise", async () => {
  const home = await startHome({}, { skills: [] });
  await home.install({ action: UNLOCK, guards: [{ field: "state.presence", op: "eq", value: true }] });
  holdClocks()(62);
  await home.observe("phone", "presence", false, { age: 5 });
  await post(home, true);
  expect(await obstacles(home)).toEqual(["sensor"]);
});

test("an owner's lock is never too late", async () => {
  const home = await startHome();
  const pass = holdClocks();
  const waited = envelope("owner", { timestamp: Date.now() / 1000, payload: { action: "lock(front_door)" } });
  pass(62);
  expect((await home.call("owner", "send", waited)).decision).toBe("allow");
});

test("a command that waited past its expiry is blocked, and one sent after the stall is not", async () => {
  const home = await startHome();
  const pass = holdClocks();
  const waited = envelope("owner", { timestamp: Date.now() / 1000 });
  pass(62);
  expect(idsOf(await home.call("owner", "send", waited))).toEqual(["deadline"]);
  const fresh = envelope("owner", { timestamp: Date.now() / 1000 });
  expect((await home.call("owner", "send", fresh)).decision).toBe("allow");
});

test("a sensor's reading that waited in a stalled adapter is as old as the stall", async () => {
  const sensor = { fact: "presence", driver: "mqtt", state_topic: "pir" };
  const site = await startMqttHome(await startBroker(), { sensors: { porch: sensor } });
  await site.peer.say("pir", "OFF");
  await site.settle();
  holdClocks()(2.5);
  await site.peer.say("pir", "ON");
  await site.settle();
  expect(site.clock.now() - (await site.fact()).observed_at).toBeGreaterThanOrEqual(2.5);
});
