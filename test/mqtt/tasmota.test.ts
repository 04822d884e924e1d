import { expect, test } from "vitest";
import { tasmotaRelay } from "../fakes/mqtt-devices.ts";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { runAdapter } from "../support/cli.ts";
import { startBroker } from "../support/mqtt.ts";

const gate = (more = {}) => ({ devices: { lamp: real({ driver: "tasmota", topic: "side-gate", ...more }) } });

test("field case 1: a pulse is published once, and restarting the broker and the adapter switches nothing", async () => {
  const broker = await startBroker();
  const relay = await tasmotaRelay(broker, "side-gate");
  const home = await startMqttHome(broker, gate({ max_on: "5s" }));
  expect(await home.outcomeOf("pulse(lamp)", { seconds: 0.3 })).toBe("confirmed");
  await home.reaches("lamp", "off");

  await broker.stop();
  await home.reaches("lamp", "offline");
  await broker.start();
  await home.reaches("lamp", "off");
  await home.restart();
  await expect.poll(async () => (await home.audit({ kind: "safety_move" })).length).toBe(4);
  expect(relay.peer.heard(/cmnd.*POWER/)).toEqual(["cmnd/side-gate/POWER ON"]);
  expect(await home.alerts()).toEqual([]);
});

test("field case 5: no question cancels a pulse, which ends by the relay's own timer when the adapter is killed", async () => {
  const broker = await startBroker();
  const relay = await tasmotaRelay(broker, "side-gate");
  const home = await startMqttHome(broker, { remote: true, ...gate() });
  const adapter = await runAdapter(home);
  expect(await home.outcomeOf("pulse(lamp)", { seconds: 1.5 })).toBe("confirmed");
  await home.call("porter", "state");
  adapter.child.kill("SIGKILL");

  await expect.poll(() => relay.switched).toEqual(["ON", "OFF"]);
  expect(relay.peer.heard(/^cmnd/)).toEqual([
    "cmnd/side-gate/Status 11",
    "cmnd/side-gate/PulseTime1 15",
    "cmnd/side-gate/POWER ON",
  ]);
});

test("a relay with a time limit that is found on is switched off, at start-up and at shut-down", async () => {
  const broker = await startBroker();
  const relay = await tasmotaRelay(broker, "side-gate", "ON");
  const home = await startMqttHome(broker, gate({ max_on: "2m" }));
  expect(await home.outcomeOf("on(lamp)")).toBe("confirmed");
  expect(relay.pulseTime).toBe(220);
  await home.stop();
  expect(relay.switched).toEqual(["OFF", "ON", "OFF"]);
});

test("after a pulse, the relay's own button is not cut short, and pressing it is an alert", async () => {
  const broker = await startBroker();
  const relay = await tasmotaRelay(broker, "side-gate");
  const home = await startMqttHome(broker, gate());
  await home.outcomeOf("pulse(lamp)", { seconds: 0.2 });
  await expect.poll(() => relay.pulseTime).toBe(0);
  relay.press("ON");
  await expect.poll(home.alerts).toEqual(["unexpected_move lamp"]);
});

test("a second relay, under another FullTopic, is confirmed only by its own report", async () => {
  const home = await startMqttHome(
    await startBroker(),
    gate({ relay: 2, full_topic: "shed/%topic%/%prefix%/", confirm_within: "500ms" }),
  );
  let answer = { POWER1: "ON" };
  home.peer.on("shed/side-gate/cmnd/POWER2", () => home.peer.say("shed/side-gate/stat/RESULT", answer));
  expect(await home.outcomeOf("on(lamp)")).toBe("unknown");
  answer = { POWER2: "ON" };
  expect(await home.outcomeOf("on(lamp)")).toBe("confirmed");
});

test("an on during a pulse sends the time that remains, so the relay's own timer still ends it", async () => {
  const broker = await startBroker();
  const relay = await tasmotaRelay(broker, "side-gate");
  const home = await startMqttHome(broker, gate());
  await home.outcomeOf("pulse(lamp)", { seconds: 50 });
  await home.outcomeOf("on(lamp)");
  expect(relay.pulseTime).toBeGreaterThan(111);
  expect(relay.pulseTime).toBeLessThanOrEqual(150);
});

test("a time that PulseTime cannot count is rounded up, so that the adapter ends the pulse", async () => {
  const broker = await startBroker();
  const relay = await tasmotaRelay(broker, "side-gate");
  const home = await startMqttHome(broker, gate({ max_on: "30d" }));
  for (const seconds of [11.1, 11.9, 60.2, 2_500_000]) {
    await home.pass(10);
    expect(await home.outcomeOf("pulse(lamp)", { seconds })).toBe("confirmed");
    await home.settle();
    expect(relay.power, `in a pulse of ${seconds} s`).toBe("ON");
    await home.outcomeOf("off(lamp)");
  }
  const settings = relay.peer.heard(/PulseTime/).map((message) => Number(message.split(" ")[1]));
  expect(settings.filter(Boolean)).toEqual([111, 112, 161]);
});
