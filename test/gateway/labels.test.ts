import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../core/config/load.ts";
import { digestOfWiring } from "../../core/config/resolve.ts";
import { deviceTable, factTable } from "../../services/cli/state-tables.ts";
import { configWith, devices, simulated } from "../support/config.ts";
import { startHome } from "../support/home.ts";

const load = (changes) => loadConfig(JSON.stringify(configWith(changes)), "config");

test("a label, a room or a unit is no change of wiring, except the unit of a thermostat", () => {
  const wiring = (kind, more = {}) =>
    digestOfWiring(load(devices({ it: simulated(kind, more) })).adapters.get("house"));
  expect(wiring("relay", { label: "Pump", room: "Shed", unit: "l" })).toBe(wiring("relay"));
  expect(wiring("climate", { label: "Radiator" })).toBe(wiring("climate"));
  expect(wiring("climate", { unit: "°F" })).not.toBe(wiring("climate"));
});

test("a label is one line", () => {
  expect(load(devices({ lamp: { label: " Lamp\n" } })).devices.get("lamp").label).toBe("Lamp");
  expect(() => load(devices({ lamp: { label: "Lamp\nApproved" } }))).toThrow("label must be one line");
});

test("a sensor is a source of its fact, whether or not the fact lists it", () => {
  const sensor = (fact) => ({ fact, driver: "mqtt", state_topic: fact });
  const sensors = { porch: sensor("presence"), probe: sensor("leak"), contact: sensor("shut") };
  const { facts } = load({
    facts: { leak: { type: "boolean" }, shut: { type: "boolean", sources: ["contact"] } },
    adapters: { house: { mqtt: { url: "mqtt://127.0.0.1" }, sensors } },
  });
  expect(["presence", "leak", "shut"].map((name) => facts.get(name).sources)).toEqual([
    ["phone", "porch"],
    ["probe"],
    ["contact"],
  ]);
});

test("labels reach the state and the owner's phone, and a new label disturbs nothing", async () => {
  const pushes = [];
  const ntfy = createServer(async (request, response) => {
    pushes.push({ title: request.headers.title, body: Buffer.concat(await request.toArray()).toString() });
    response.end();
  });
  await once(ntfy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => ntfy.close().closeAllConnections());
  const home = await startHome({
    ...devices({
      front_door: { label: "Дверь", fault: "jam" },
      lamp: { max_on: "1h" },
      radiator: simulated("climate", { label: "Radiator", room: "Küche" }),
    }),
    facts: { outside: { type: "number", sources: ["phone"], label: "Outside", unit: "°C" } },
    notify: [{ ntfy: `http://127.0.0.1:${ntfy.address().port}/topic` }],
  });
  await home.observe("phone", "outside", 4.5);
  const state = await home.call("owner", "state");
  expect(factTable(state).at(-1)).toMatch(/^outside +4\.5 °C +phone .* Outside$/);
  expect(deviceTable(state).at(-1)).toMatch(/^radiator +climate .* Küche +Radiator$/);

  await home.install({ action: "set(radiator)", lease: "required", approval: "required" });
  await home.grant({ scope: ["set(radiator)"] });
  const held = await home.command("porter", "set(radiator)", { args: { temperature: 21 }, wait: false });
  await expect.poll(() => pushes[0]?.body).toContain("set(radiator): Radiator (Küche) with temperature 21 °C");

  await home.command("owner", "on(lamp)");
  await home.reload(devices({ lamp: { label: "Lamp" }, radiator: { room: "Hall" } }));
  expect(await home.deviceState("lamp"), "a restart of the adapter would switch it off").toBe("on");
  expect(await home.call("owner", "approval.list")).toMatchObject([{ id: held.approval_id }]);

  await home.command("owner", "unlock(front_door)");
  const title = `=?UTF-8?B?${Buffer.from("Skillguard: Дверь").toString("base64")}?=`;
  await expect.poll(() => pushes.map((push) => push.title)).toContain(title);
});
