import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { MINUTE } from "../../core/base/time.ts";
import { startMqttHome } from "../support/adapter-home.ts";
import { serverPids } from "../support/broker.ts";
import { ADAPTER_AWAY, devices, UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";
import { startListener } from "../support/phones.ts";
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

test("the heartbeat stops while the store refuses writes or the MQTT broker is down", async () => {
  const [monitor, broker] = await Promise.all([startListener(), startBroker()]);
  const home = await startMqttHome(broker, {});
  await home.reload({ heartbeat_url: monitor.url });
  const beats = () => monitor.requests.length;
  const partsOf = async () => (await home.call("owner", "status")).parts;
  await expect.poll(beats).toBe(1);

  /** Lets some minutes pass, with a turn of the gateway's jobs in each, so that the heartbeat has turns too. */
  async function expectNoBeats() {
    const before = beats();
    for (const round of [1, 2, 3, 4]) {
      const id = `turn${before}_${round}`;
      await home.pass(MINUTE);
      await home.reload({ alerts: [{ id, when: { fact: "presence", value: true } }] });
      await expect.poll(home.alerts).toContain(`custom ${id}`);
    }
    expect(beats()).toBe(before);
  }

  await home.observe("phone", "presence", true);
  const makeRoom = refuseStoreWrites(home);
  await expect(home.grant()).rejects.toThrow("full");
  await expectNoBeats();
  makeRoom();
  await expect.poll(beats).toBe(2);

  await broker.stop();
  await expect.poll(partsOf).toContainEqual({ name: "adapter house", ready: true, detail: expect.stringMatching(/./) });
  await expectNoBeats();
  await broker.start();
  await expect.poll(beats).toBe(3);
});

test("the heartbeat stops while nats-server is down, and resumes when it is back", async () => {
  const monitor = await startListener();
  const home = await startHome({ heartbeat_url: monitor.url }, { skills: [] });
  const beats = () => monitor.requests.length;
  const logged = (text) => home.log.lines.filter(({ event, msg }) => event === "server_exited" && msg.includes(text));
  await expect.poll(beats).toBe(1);

  // The gateway starts nats-server again at once, so the test takes its port to keep it down.
  process.kill(serverPids(home.paths.dir)[0], "SIGKILL");
  await expect.poll(() => logged("not running"), { interval: 10 }).not.toEqual([]);
  const squatter = createServer().on("connection", (socket) => socket.destroy());
  onTestFinished(() => squatter.close());
  await once(squatter.listen(Number(new URL(home.credential("owner").mesh_url).port), "127.0.0.1"), "listening");

  // A beat is now due, and the heartbeat has its turns between the failed starts.
  home.clock.advance(MINUTE);
  await expect.poll(() => logged("already in use").length).toBeGreaterThan(2);
  expect(beats()).toBe(1);
  squatter.close();
  await expect.poll(beats).toBe(2);
});

test("an alert about an action is raised for a late confirmation, and for a safety move unless it names a sender", async () => {
  const alerts = [
    { id: "opened", when: { action: UNLOCK, by: "porter" } },
    { id: "locked", when: { action: "lock(front_door)" } },
    { id: "locked_by_porter", when: { action: "lock(front_door)", by: "porter" } },
  ];
  const home = await startHome({ alerts, ...devices({ front_door: { moves_in: "400ms", confirm_within: "50ms" } }) });
  const reasons = async () =>
    (await home.audit({ kind: "alert" })).flatMap(({ cause, reason }) => (cause === "custom" ? reason : []));
  await home.welcome();
  expect(await home.command("porter", UNLOCK)).toMatchObject({ outcome: "unknown" });
  await expect.poll(reasons).toEqual(["unlock(front_door) was carried out by porter"]);

  // The gateway orders a relock, and an adapter that was cut off reports one of its own.
  await home.reload(devices({ front_door: { moves_in: undefined, confirm_within: undefined, relock_after: "10s" } }));
  await home.command("owner", UNLOCK);
  await home.pass(11);
  await expect.poll(reasons).toHaveLength(2);
  for (const outcome of ["failed", "confirmed"])
    await home.call("house", "device.safety_move", { action: "lock(front_door)", cause: "relock", outcome });
  expect((await reasons()).slice(1)).toEqual(Array(2).fill("lock(front_door) was carried out as a safety move"));
});

test("an alert's push has nothing that an agent wrote, and its audit row has it all", async () => {
  const hooks = await startListener();
  const home = await startHome(
    {
      notify: [{ webhook: hooks.url }],
      principals: { coder: { role: "host" } },
      facts: { memo: { type: "string", initial: "", sources: ["porter"] } },
    },
    { skills: [] },
  );
  await home.install({
    policies: [
      {
        action: "on(lamp)",
        skill_override: true,
        lease: "required",
        deny: [{ field: "state.memo", op: "neq", value: "" }],
      },
    ],
    transitions: [{ on: { fact: "presence", value: true }, run: "on(lamp)" }],
  });
  await home.observe("porter", "memo", "your sister says thaw");
  await home.observe("phone", "presence", true);
  await home.call("coder", "review.report", { session: "s", snapshot_failure: "cannot read your sister says thaw" });

  expect((await hooks.json("/", { cause: "skill_blocked" })).message).toContain("memo is an agent's text");
  expect((await hooks.json("/", { cause: "snapshot_failed" })).message).toContain("cannot be undone");
  expect(JSON.stringify(hooks.requests)).not.toContain("sister");
  expect((await home.audit({ kind: "alert" })).filter(({ reason }) => reason.includes("sister"))).toHaveLength(2);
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
