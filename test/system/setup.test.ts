import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { zigbeeDevice } from "../fakes/mqtt-devices.ts";
import { HOUSE } from "../fakes/zigbee-listing.ts";
import { commandsOn, skillguard, up } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startBroker } from "../support/mqtt.ts";

test("from an empty home to 25 guarded devices is three commands", async () => {
  const broker = await startBroker({ password: "hunter2" });
  const light = await zigbeeDevice(broker, "Küche/Light", { state: "OFF", brightness: 254 }, (set, own) =>
    own.publish(set),
  );
  await light.peer.say("zigbee2mqtt/bridge/devices", HOUSE, true);
  await light.peer.say("zigbee2mqtt/Lounge/Sensor", { temperature: 21.5 }, true);
  const dir = folder({ "secrets/mqtt": "hunter2\n" });
  const config = join(dir, "skillguard.yaml");
  const login = ["--username", "skillguard", "--password-file", join(dir, "secrets/mqtt")];
  const run = commandsOn(dir);

  expect((await run("init", "--empty")).json.skills).toEqual([]);
  const { stdout, code } = await skillguard(
    "discover",
    "--mqtt",
    broker.url,
    ...login,
    "--write",
    "--yes",
    "--home",
    dir,
  );
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Added 25 devices and 5 sensors.*Put 25 devices under/s)]);
  // Tests run side by side, so this one needs free ports. It also takes the config's suggestion of an agent.
  writeFileSync(
    config,
    readFileSync(config, "utf8")
      .replace(/:[84]470\b/g, ":0")
      .replace("# assistant", "assistant"),
  );
  await up(dir);

  const { devices } = (await run("state")).json;
  const governed = (await run("skill", "list")).json.flatMap(({ actions }) => actions);
  expect(devices).toHaveLength(25);
  expect(governed).toEqual(
    expect.arrayContaining(devices.flatMap(({ id, verbs }) => verbs.map((verb) => `${verb}(${id})`))),
  );

  const dim = () => run("send", "on(kuche_light)", "--arg", "brightness=40", "--as", "assistant");
  expect((await dim()).json).toMatchObject({ decision: "block", failed: [{ id: "lease" }] });
  await run("lease", "grant", "assistant", "on(lights)", "--for", "1h");
  expect((await dim()).json.outcome).toBe("confirmed");

  const state = (await skillguard("state", "--home", dir)).stdout;
  expect(state).toMatch(/lounge_sensor_temperature +21\.5 °C .* Lounge +Sensor temperature\n/);
  expect(state).toMatch(/kuche_light +light +on, brightness 40 % .* Küche +Light\n/);
  expect((await run("status")).json.ready).toBe(true);
  expect((await run("audit", "verify")).code).toBe(0);
});
