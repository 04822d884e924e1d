import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { MINUTE } from "../../core/base/time.ts";
import { startMqttHome } from "../support/adapter-home.ts";
import { ADAPTER_AWAY } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";
import { startHost, UPLOAD } from "../support/review.ts";
import { refuseStoreWrites } from "../support/store.ts";

test("the heartbeat is sent only while the home is well, and its URL is never logged", async () => {
  const requests = [];
  const monitor = createServer(({ method, url }, response) => {
    requests.push(`${method} ${url}`);
    response.writeHead(302, { location: "/elsewhere" }).end();
  }).listen(0, "127.0.0.1");
  await once(monitor, "listening");
  onTestFinished(() => monitor.close().closeAllConnections());
  const heartbeat_url = `http://127.0.0.1:${monitor.address().port}/secret-path`;
  const home = await startHome({ ...ADAPTER_AWAY, heartbeat_url }, { skills: [] });

  // The gateway's jobs notice the missing adapter, and the heartbeat has its turns meanwhile.
  const alertsAfterAWhile = () => {
    home.clock.advance(5);
    return home.alerts();
  };
  await expect.poll(alertsAfterAWhile).toEqual(["adapter_silent house"]);
  expect(requests).toEqual([]);

  await home.startAdapter();
  await expect.poll(() => requests).toEqual(["GET /secret-path"]);
  await home.pass(MINUTE);
  await expect.poll(() => requests).toEqual(["GET /secret-path", "GET /secret-path"]);
  expect(home.log.lines.filter(({ event }) => event === "heartbeat_failed")).toHaveLength(1);
  expect(JSON.stringify([home.log.lines, await home.audit()])).not.toContain("secret-path");
});

test("requests over the rate limit are a burst at once", async () => {
  const home = await startHome({ limits: { requests_per_sec: 2 } }, { skills: [] });
  await Promise.allSettled(Array.from({ length: 60 }, () => home.call("porter", "hello")));
  expect(await home.audit({ kind: "alert" })).toMatchObject([{ cause: "burst", subject: "porter", priority: "high" }]);
});

test("a silent sensor is announced once for each silence, through any restart", async () => {
  const home = await startHome({ principals: { phone: { silent_after: "10m" } } }, { skills: [] });
  const silences = async () => (await home.alerts()).filter((alert) => alert === "sensor_silent phone").length;
  const isUnheard = async () => (await home.call("owner", "state")).facts[0].unheard === true;
  await home.observe("phone", "presence", true);
  await home.restart(() => home.clock.advance(9 * MINUTE));
  expect(await isUnheard()).toBe(false);
  await home.pass(2 * MINUTE);
  expect(await isUnheard()).toBe(true);
  await expect.poll(silences).toBe(1);

  await home.restart(() => home.clock.step(-60 * MINUTE));
  expect(await isUnheard()).toBe(true);
  await home.observe("phone", "presence", true);
  expect([await isUnheard(), await silences()]).toEqual([false, 1]);
  await home.pass(11 * MINUTE);
  await expect.poll(silences).toBe(2);
});

test("a host's denied tool calls are a burst", async () => {
  const host = await startHost();
  await host.says("Tidy my report.");
  for (let count = 0; count < 12; count++) await host.tries(UPLOAD);
  expect(await host.home.alerts()).toEqual(["burst coder"]);
});

test("a fact's alert is raised once on a full disk, and a flapping sensor cannot flood the audit trail", async () => {
  const alerts = [{ id: "someone", when: { fact: "presence", value: true } }];
  const home = await startHome({ alerts }, { skills: [] });
  const raised = async () => (await home.alerts()).filter((alert) => alert === "custom someone").length;
  const makeRoom = refuseStoreWrites(home);
  for (const _ of [1, 2]) await expect(home.observe("phone", "presence", true)).rejects.toThrow("is in force");
  expect(await raised()).toBe(1);

  makeRoom();
  await home.observe("phone", "presence", true);
  expect(await raised()).toBe(1);
  for (let count = 0; count < 60; count++) await home.observe("phone", "presence", count % 2 === 1);
  expect(await raised()).toBe(20);
  await home.pass(5 * MINUTE);
  await expect.poll(raised).toBe(21);
});

test("each press of a doorbell is an alert, but a retained press is not", async () => {
  const broker = await startBroker();
  await (await broker.peer()).say("bell", "ding", true);
  const sensors = { bell: { fact: "presence", driver: "mqtt", state_topic: "bell", button: true } };
  const alerts = [{ id: "doorbell", when: { fact: "presence", value: true } }];
  const home = await startMqttHome(broker, { sensors });
  await home.reload({ alerts });
  await home.restart();
  await home.settle();
  expect(await home.alerts()).toEqual([]);

  for (const _ of [1, 2]) {
    await home.peer.say("bell", "ding");
    await home.settle();
  }
  expect(await home.alerts()).toEqual(["custom doorbell", "custom doorbell"]);
});
