import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { MINUTE } from "../../core/base/time.ts";
import { ADAPTER_AWAY } from "../support/config.ts";
import { startHome } from "../support/home.ts";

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
