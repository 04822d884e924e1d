import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { UNLOCK } from "../support/config.ts";
import { startBroker } from "../support/mqtt.ts";
import { stallableLink } from "../support/net.ts";

const PLAIN_LOCK = real({ driver: "mqtt", command_topic: "door/set", state_topic: "door/state" });

async function plainLock(broker, section = {}, options = {}) {
  const home = await startMqttHome(broker, { devices: { front_door: PLAIN_LOCK }, ...section }, options);
  home.peer.on("door/set", (command) => home.peer.say("door/state", `${command}ED`));
  return home;
}

test.each([
  ["cmnd/side-gate/POWER", "lamp", { driver: "tasmota", topic: "side-gate" }],
  ["zigbee2mqtt/Front door/set", "front_door", { driver: "zigbee2mqtt", name: "Front door" }],
  ["nuki/2BB28570/unlock", "front_door", { driver: "nuki", id: "2BB28570" }],
  ["door/set", "front_door", PLAIN_LOCK],
])("field case 1: a command retained on %s is reported, with the way to clear it", async (topic, id, device) => {
  const broker = await startBroker();
  await (await broker.peer()).say(topic, "ON", true);
  const home = await startMqttHome(broker, { devices: { [id]: real(device) } });
  const alert = {
    cause: "retained_command",
    subject: id,
    reason: expect.stringContaining(`mosquitto_pub -r -n -t '${topic}'`),
  };
  await expect.poll(() => home.audit({ kind: "alert" })).toMatchObject([alert]);

  // And one that is left there while we are connected.
  for (const payload of ["", "ON"]) await home.peer.say(topic, payload, true);
  await expect.poll(() => home.audit({ kind: "alert" })).toMatchObject([alert, alert]);
});

test("the plain driver takes its own payloads, a JSON field and a query", async () => {
  const lamp = real({
    driver: "mqtt",
    command_topic: "lamp/set",
    commands: { on: 1, off: 0 },
    state_topic: "lamp/status",
    property: "relay.closed",
    states: { on: true, off: false },
    query: { topic: "lamp/get" },
    confirm_within: "1s",
  });
  const home = await startMqttHome(await startBroker(), { devices: { lamp } });
  home.peer.on("lamp/get", () =>
    home.peer.say("lamp/status", { relay: { closed: home.peer.heard(/set$/).length > 0 } }),
  );
  expect(await home.outcomeOf("on(lamp)")).toBe("confirmed");
  expect(home.peer.heard(/set$/)).toEqual(["lamp/set 1"]);
});

test("a retained state confirms nothing", async () => {
  const broker = await startBroker();
  await (await broker.peer()).say("door/state", "UNLOCKED", true);
  const home = await startMqttHome(broker, { devices: { front_door: { ...PLAIN_LOCK, confirm_within: "300ms" } } });
  expect(await home.deviceState("front_door")).toBe("unlocked");
  expect(await home.outcomeOf(UNLOCK)).toBe("unknown");
  expect(await home.alerts()).toEqual(["unknown front_door"]);
});

test("with the broker away a command fails at once, and is not sent when it returns", async () => {
  const broker = await startBroker();
  const home = await plainLock(broker);
  await broker.stop();
  await home.restart();
  expect(await home.command("owner", UNLOCK)).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("ECONNREFUSED"),
  });

  await broker.start();
  await home.settle();
  expect(await home.outcomeOf("lock(front_door)")).toBe("confirmed");
  expect(home.peer.heard(/set$/)).toEqual(["door/set LOCK"]);
});

test("when a stalled connection recovers, no command comes out of it and no reading is dated as new", async () => {
  const broker = await startBroker();
  const link = await stallableLink(broker.port);
  const porch = { fact: "presence", driver: "mqtt", state_topic: "pir" };
  const home = await plainLock(broker, { mqtt: { url: `mqtt://127.0.0.1:${link.port}` }, sensors: { porch } });
  await home.peer.say("pir", "OFF");
  await home.settle();

  link.stall(true);
  await home.peer.say("pir", "ON", true);
  expect(await home.command("owner", UNLOCK)).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("stopped answering"),
  });
  link.stall(false);
  expect(await home.obstacles()).toEqual(["fresh"]);
  expect(home.peer.heard(/set$/)).toEqual([]);
});

test("a wrong password is said plainly and never logged, and a corrected file needs no restart", async () => {
  const broker = await startBroker({ password: "right-horse" });
  const mqtt = { url: broker.url, username: "skillguard", password_file: "password" };
  const home = await plainLock(broker, { mqtt }, { files: { password: "wrong-horse\n" } });
  const refusal = expect.stringContaining("it refused the password of skillguard");
  expect(await home.command("owner", UNLOCK)).toMatchObject({ outcome: "failed", reason: refusal });
  expect((await home.call("owner", "status")).parts.at(-1).detail).toEqual(refusal);
  expect(await home.alerts()).toContain("connection house");

  writeFileSync(join(home.paths.dir, "password"), "right-horse\r\n");
  await home.reaches("front_door", "unknown");
  expect(await home.outcomeOf(UNLOCK)).toBe("confirmed");
  expect(JSON.stringify([home.log.lines, await home.audit()])).not.toContain("horse");
});

test("a slow relay that reports only changes raises one alert at start-up, and is off after shut-down", async () => {
  const lamp = real({
    driver: "mqtt",
    command_topic: "lamp/set",
    state_topic: "lamp/state",
    max_on: "1h",
    confirm_within: "300ms",
  });
  const home = await startMqttHome(await startBroker(), { devices: { lamp } });
  await expect.poll(home.alerts).toEqual(["unknown lamp"]);
  await home.command("owner", "on(lamp)", { wait: false });
  await expect.poll(() => home.peer.heard(/set$/)).toEqual(["lamp/set OFF", "lamp/set ON"]);
  await home.stop();
  await expect.poll(() => home.peer.heard(/set$/)).toEqual(["lamp/set OFF", "lamp/set ON", "lamp/set OFF"]);
});

test("mqtts:// on a port without TLS says to write mqtt://", async () => {
  const broker = await startBroker();
  const home = await plainLock(broker, { mqtt: { url: `mqtts://127.0.0.1:${broker.port}` } });
  await expect
    .poll(async () => (await home.command("owner", UNLOCK)).reason)
    .toContain(`if port ${broker.port} has no TLS, start the URL with mqtt://`);
});
