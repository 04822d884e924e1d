import { expect, test } from "vitest";
import { devices, simulated } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";

const ACTIONS = ["open(blind)", "close(blind)", "stop(blind)", "on(dimmer)", "off(dimmer)", "set(heating)"];

async function startHouse(blind = {}) {
  const more = { blind: simulated("cover", blind), dimmer: simulated("light"), heating: simulated("climate") };
  const home = await startHome(devices(more), { skills: [] });
  await home.install({ policies: ACTIONS.map((action) => ({ action, lease: "required", owner_override: true })) });
  return home;
}

test("stop passes the queue to a moving cover, cancels what was queued before it, and raises no alert", async () => {
  const home = await startHouse({ moves_in: "1h", confirm_within: "2h" });
  await home.command("owner", "open(blind)", { id: "opening", wait: false });
  await expect.poll(home.moves).toEqual(["open(blind)"]);
  await home.command("owner", "close(blind)", { id: "queued", wait: false });
  expect(idsOf(await home.command("porter", "stop(blind)")), "its policy still applies").toEqual(["lease"]);

  await home.grant({ scope: ["stop(blind)"] });
  const stops = await Promise.all(["porter", "owner"].map((sender) => home.command(sender, "stop(blind)")));
  expect(stops.map(({ outcome }) => outcome)).toEqual(["confirmed", "confirmed"]);
  expect(await home.ended("opening")).toMatchObject({
    outcome: "failed",
    reason: "blind was stopped before it reported open",
  });
  expect((await home.ended("queued")).outcome).toBe("canceled");
  expect(home.moves()).toEqual(["open(blind)", "stop(blind)", "stop(blind)"]);
  expect(await home.alerts()).toEqual([]);
});

test("state shows the position, the brightness and the set temperature", async () => {
  const home = await startHouse();
  const shown = async () => {
    const { devices } = await home.call("owner", "state");
    return Object.fromEntries(devices.map(({ id, state, values }) => [id, { state, ...values }]));
  };
  for (const [action, args] of [
    ["open(blind)"],
    ["stop(blind)"],
    ["on(dimmer)", { brightness: 40 }],
    ["set(heating)", { temperature: 19.5 }],
  ])
    expect((await home.command("owner", action, { args })).outcome).toBe("confirmed");
  await expect.poll(shown).toMatchObject({
    blind: { state: "open", position: 100 },
    dimmer: { state: "on", brightness: 40 },
    heating: { state: "on", temperature: 19.5 },
  });

  await home.command("owner", "off(dimmer)");
  await expect.poll(async () => (await shown()).dimmer).toEqual({ state: "off" });
});
