// The gateway's side of a source that stops giving a usable value. The tests play the adapter's part.
import { expect, test } from "vitest";
import { idsOf, startHome } from "../support/home.ts";

const probe = (fact, more = {}) => ({ fact, driver: "mqtt", state_topic: fact, ...more });

/** `on(lamp)` has a guard on `heat`, and `off(lamp)` has a deny on it. */
async function greenhouse() {
  const sensors = { probe: probe("heat"), contact: probe("ajar", { true_when: "open" }), panel: probe("mode") };
  const home = await startHome(
    {
      facts: {
        heat: { type: "number", min: -40, max: 80, initial: 0, sources: ["probe", "phone"] },
        ajar: { type: "boolean", sources: ["contact"] },
        mode: { type: "string", sources: ["panel"] },
      },
      adapters: { house: { remote: true, mqtt: { url: "mqtt://127.0.0.1:1" }, sensors } },
    },
    { skills: [] },
  );
  await home.install({ action: "on(lamp)", guards: [{ id: "cool", field: "state.heat", op: "lt", value: 25 }] }, "on");
  const guards = [{ field: "envelope.sender_id", op: "eq", value: "porter" }];
  await home.install(
    { action: "off(lamp)", guards, deny: [{ id: "warm", field: "state.heat", op: "gt", value: 15 }] },
    "off",
  );
  return {
    ...home,
    report: (sensor, news = {}) => home.call("house", "sensor.report", { sensor, available: true, ...news }),
    obstacles: async (action = "on(lamp)") => idsOf(await home.command("porter", action, { dryRun: true })),
    fact: async (name) => (await home.call("owner", "state")).facts.find(({ fact }) => fact === name),
  };
}

const ignoreRefusal = (error) => expect(error.code).toBe("invalid");

test("after an unusable reading the last one passes no guard, a deny still heeds it, and a good one restores it", async () => {
  const home = await greenhouse();
  for (const reading of ["nan", "None", "unavailable", "", null, "warm", true, [19.5], 85, "9".repeat(5000)]) {
    await home.report("probe", { reading: "19.5" });
    expect(await home.obstacles()).toEqual([]);

    await home.report("probe", { reading }).catch(ignoreRefusal);
    // An adapter says this every few seconds.
    await home.report("probe");
    expect(await home.obstacles(), `after ${reading}`).toEqual(["sensor"]);
    expect(await home.obstacles("off(lamp)")).toEqual(["warm"]);
  }

  await home.restart();
  await home.report("probe");
  expect(await home.obstacles(), "after a restart").toEqual(["sensor"]);
});

test("a word for no reading is neither false nor a text", async () => {
  const home = await greenhouse();
  for (const [sensor, fact, good, value] of [
    ["contact", "ajar", "open", true],
    ["panel", "mode", "none", "none"],
  ]) {
    for (const reading of ["NaN", "None", "null", "unknown", " ", null, {}, "x".repeat(5000)]) {
      await home.report(sensor, { reading: good });
      expect((await home.fact(fact)).unheard).toBeUndefined();
      await home.report(sensor, { reading }).catch(ignoreRefusal);
      expect(await home.fact(fact), `after ${reading}`).toMatchObject({ value, unheard: true });
    }
  }
});

test("a principal that observes an unusable value withdraws its own last one, and nobody else's", async () => {
  const home = await greenhouse();
  for (const value of [null, "nan", 85]) {
    await home.observe("phone", "heat", 19.5);
    expect(await home.obstacles()).toEqual([]);
    await expect(home.observe("phone", "heat", value)).rejects.toMatchObject({ code: "invalid" });
    expect(await home.obstacles()).toEqual(["sensor"]);
  }

  await home.report("probe", { reading: 19.5 });
  await expect(home.observe("phone", "heat", null)).rejects.toMatchObject({ code: "invalid" });
  await expect(home.observe("porter", "heat", null)).rejects.toMatchObject({ code: "forbidden" });
  expect(await home.obstacles()).toEqual([]);
});

test("a retained repeat that arrives before the sensor is available again keeps its date, and counts once it is", async () => {
  const home = await greenhouse();
  const { now } = await home.call("house", "hello");
  await home.report("probe", { reading: 19.5, observed_at: now });
  await home.report("probe", { reading: 19.5, available: false });
  await home.report("probe");
  expect(await home.obstacles()).toEqual([]);
  expect((await home.fact("heat")).observed_at).toBe(now);
});
