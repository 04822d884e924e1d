import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { fakeHomeAssistant, TOKEN } from "../fakes/home-assistant.ts";
import { zigbeeLock } from "../fakes/mqtt-devices.ts";
import { BIN, launch, skillguard } from "../support/cli.ts";
import { ADAPTER_AWAY, simulated, UNLOCK } from "../support/config.ts";
import { folder, movesIn } from "../support/files.ts";
import { startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";
import { freePort } from "../support/net.ts";

test("an adapter runs from only its credential and its section, waits for the gateway, and ends when revoked", async () => {
  const home = await startHome({ ...ADAPTER_AWAY, mesh: { listen: `127.0.0.1:${await freePort()}` } });
  const dir = folder({
    "house.json": home.credential("house"),
    "house.yaml": { devices: { front_door: simulated("lock") } },
  });
  const flags = ["--credential", join(dir, "house.json"), "--config", join(dir, "house.yaml")];
  let adapter = null;
  await home.restart(() => {
    adapter = launch([BIN, "adapter", "run", ...flags]);
    return adapter.says("trying again");
  });
  expect((await home.command("owner", UNLOCK)).outcome).toBe("confirmed");
  expect(movesIn(dir)).toEqual([UNLOCK]);
  expect(await home.alerts(), "its copy lacks the lamp").toEqual(["config_differs house"]);

  for (const name of ["lock", "relay"]) await home.call("owner", "skill.remove", { name });
  await home.reload({ adapters: { house: undefined } });
  expect(await adapter.ended).toMatchObject({ code: 3, stderr: expect.stringContaining("revoked") });
});

test("an adapter never runs on the owner's credential", async () => {
  const { paths } = await startHome(ADAPTER_AWAY);
  const run = (...flags) => skillguard("adapter", "run", "--home", paths.dir, ...flags);
  expect(await Promise.all([run(), run("--as", "owner")])).toMatchObject([{ code: 2 }, { code: 2 }]);
});

test("what discover prints can be pasted into a config, and works", async () => {
  const broker = await startBroker();
  const { peer } = await zigbeeLock(broker, "Hall/Café door");
  const paired = (friendly_name, ...exposes) => ({ friendly_name, definition: { exposes } });
  const feature = (name, property = name) => ({ type: "binary", name, property });
  const listing = [
    { friendly_name: "Coordinator", definition: null },
    paired("Hall/Café door", { type: "lock", features: [feature("state"), feature("lock_state")] }),
    paired("lamp", { type: "switch", features: [feature("state")] }, feature("child_lock")),
    paired("porch", feature("occupancy"), { type: "numeric", name: "battery", property: "battery" }),
  ];
  await peer.say("zigbee2mqtt/bridge/devices", listing, true);
  const ha = await fakeHomeAssistant({ "cover.garage": "closed", "person.robin": "home", "sun.sun": "above_horizon" });

  const home = await startHome({}, { files: { token: TOKEN } });
  const flags = ["--mqtt", broker.url, "--home-assistant", ha.url, "--token-file", join(home.paths.dir, "token")];
  const found = parse((await skillguard("discover", "--home", home.paths.dir, ...flags)).stdout);
  expect(Object.keys(found.adapters.house.devices)).toEqual(["hall_cafe_door", "lamp_2", "garage"]);
  expect(Object.keys(found.facts)).toEqual(["porch_occupancy", "robin"]);

  await home.reload(found);
  await home.install({ action: "unlock(hall_cafe_door)", guards: [{ field: "state.robin", op: "eq", value: true }] });
  expect((await home.command("porter", "unlock(hall_cafe_door)")).outcome).toBe("confirmed");
  expect((await skillguard("discover", "--home", home.paths.dir)).stdout).toContain("Nothing new");
});

test("discover says plainly that it cannot connect", async () => {
  expect(await skillguard("discover", "--mqtt", `mqtt://127.0.0.1:${await freePort()}`)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("no connection to the MQTT broker"),
  });
});

test("of two runs of one adapter, the older is told to give way", async () => {
  const home = await startHome(ADAPTER_AWAY);
  const heartbeat = (instance, uptime_sec) =>
    home.call("house", "adapter.heartbeat", { instance, uptime_sec, digest: "" });
  const answers = [
    await heartbeat("old", 60),
    await heartbeat("new", 1),
    await heartbeat("old", 60),
    await heartbeat("new", 1),
  ];
  expect(answers.map(({ superseded }) => superseded)).toEqual([false, false, true, false]);
});
