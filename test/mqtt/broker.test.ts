import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UNLOCK } from "../support/config.ts";
import { startBroker } from "../support/mqtt.ts";
import { stallableLink } from "../support/net.ts";
import { real, startMqttSite } from "../support/site.ts";

const PLAIN_LOCK = real({ driver: "mqtt", command_topic: "door/set", state_topic: "door/state" });

async function plainLock(broker, section = {}, options = {}) {
  const site = await startMqttSite(broker, { devices: { front_door: PLAIN_LOCK }, ...section }, options);
  site.peer.on("door/set", (command) => site.peer.say("door/state", `${command}ED`));
  return site;
}

test.each([
  ["cmnd/side-gate/POWER", "lamp", { driver: "tasmota", topic: "side-gate" }],
  ["zigbee2mqtt/Front door/set", "front_door", { driver: "zigbee2mqtt", name: "Front door" }],
  ["nuki/2BB28570/unlock", "front_door", { driver: "nuki", id: "2BB28570" }],
  ["door/set", "front_door", PLAIN_LOCK],
])("field case 1: a command retained on %s is reported, with the way to clear it", async (topic, id, device) => {
  const broker = await startBroker();
  await (await broker.peer()).say(topic, "ON", true);
  const site = await startMqttSite(broker, { devices: { [id]: real(device) } });
  const alert = {
    cause: "retained_command",
    subject: id,
    reason: expect.stringContaining(`mosquitto_pub -r -n -t '${topic}'`),
  };
  await expect.poll(() => site.audit({ kind: "alert" })).toMatchObject([alert]);

  // And one that is left there while we are connected.
  for (const payload of ["", "ON"]) await site.peer.say(topic, payload, true);
  await expect.poll(() => site.audit({ kind: "alert" })).toMatchObject([alert, alert]);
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
  const site = await startMqttSite(await startBroker(), { devices: { lamp } });
  site.peer.on("lamp/get", () =>
    site.peer.say("lamp/status", { relay: { closed: site.peer.heard(/set$/).length > 0 } }),
  );
  expect(await site.outcomeOf("on(lamp)")).toBe("confirmed");
  expect(site.peer.heard(/set$/)).toEqual(["lamp/set 1"]);
});

test("a retained state confirms nothing", async () => {
  const broker = await startBroker();
  await (await broker.peer()).say("door/state", "UNLOCKED", true);
  const site = await startMqttSite(broker, { devices: { front_door: { ...PLAIN_LOCK, confirm_within: "300ms" } } });
  expect(await site.deviceState("front_door")).toBe("unlocked");
  expect(await site.outcomeOf(UNLOCK)).toBe("unknown");
  expect(await site.alerts()).toEqual(["unknown front_door"]);
});

test("with the broker away a command fails at once, and is not sent when it returns", async () => {
  const broker = await startBroker();
  const site = await plainLock(broker);
  await broker.stop();
  await site.restart();
  expect(await site.command("owner", UNLOCK)).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("ECONNREFUSED"),
  });

  await broker.start();
  await site.settle();
  expect(await site.outcomeOf("lock(front_door)")).toBe("confirmed");
  expect(site.peer.heard(/set$/)).toEqual(["door/set LOCK"]);
});

test("when a stalled link heals, no command comes out of it and no reading is dated as new", async () => {
  const broker = await startBroker();
  const link = await stallableLink(broker.port);
  const porch = { fact: "presence", driver: "mqtt", state_topic: "pir" };
  const site = await plainLock(broker, { mqtt: { url: `mqtt://127.0.0.1:${link.port}` }, sensors: { porch } });
  await site.peer.say("pir", "OFF");
  await site.settle();

  link.stall(true);
  await site.peer.say("pir", "ON", true);
  expect(await site.command("owner", UNLOCK)).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("stopped answering"),
  });
  link.stall(false);
  expect(await site.obstacles()).toEqual(["fresh"]);
  expect(site.peer.heard(/set$/)).toEqual([]);
});

test("a wrong password is said plainly and never logged, and a corrected file needs no restart", async () => {
  const broker = await startBroker({ password: "right-horse" });
  const mqtt = { url: broker.url, username: "skillguard", password_file: "password" };
  const site = await plainLock(broker, { mqtt }, { files: { password: "wrong-horse\n" } });
  const refusal = expect.stringContaining("it refused the password of skillguard");
  expect(await site.command("owner", UNLOCK)).toMatchObject({ outcome: "failed", reason: refusal });
  expect((await site.call("owner", "status")).parts.at(-1).detail).toEqual(refusal);
  expect(await site.alerts()).toContain("connection house");

  writeFileSync(join(site.paths.dir, "password"), "right-horse\r\n");
  await site.reaches("front_door", "unknown");
  expect(await site.outcomeOf(UNLOCK)).toBe("confirmed");
  expect(JSON.stringify([site.log.lines, await site.audit()])).not.toContain("horse");
});

test("a slow relay that speaks only of changes raises one alert at start-up, and is off after shut-down", async () => {
  const lamp = real({
    driver: "mqtt",
    command_topic: "lamp/set",
    state_topic: "lamp/state",
    max_on: "1h",
    confirm_within: "300ms",
  });
  const site = await startMqttSite(await startBroker(), { devices: { lamp } });
  await expect.poll(site.alerts).toEqual(["unknown lamp"]);
  await site.command("owner", "on(lamp)", { wait: false });
  await expect.poll(() => site.peer.heard(/set$/)).toEqual(["lamp/set OFF", "lamp/set ON"]);
  await site.stop();
  await expect.poll(() => site.peer.heard(/set$/)).toEqual(["lamp/set OFF", "lamp/set ON", "lamp/set OFF"]);
});

test("mqtts:// on a port without TLS says to write mqtt://", async () => {
  const broker = await startBroker();
  const site = await plainLock(broker, { mqtt: { url: `mqtts://127.0.0.1:${broker.port}` } });
  await expect
    .poll(async () => (await site.command("owner", UNLOCK)).reason)
    .toContain(`if port ${broker.port} has no TLS, start the URL with mqtt://`);
});
