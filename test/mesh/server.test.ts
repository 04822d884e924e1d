import { rmSync, statSync, writeFileSync } from "node:fs";
import { headers } from "@nats-io/transport-node";
import { expect, test } from "vitest";
import { inspectBroker, serverPids } from "../support/broker.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { http, rawNats } from "../support/raw.ts";

test("inboxes are bounded work queues with one consumer, and outboxes drop their oldest", async () => {
  const broker = await inspectBroker(await startHome());
  for (const id of ["porter", "front_door"]) {
    expect((await broker.streams.info(`INBOX_${id}`)).config).toMatchObject({
      subjects: [`agents.${id}.inbox`],
      retention: "workqueue",
      discard: "new",
      max_msg_size: 1024 * 1024,
      max_age: 24 * 3600e9,
      duplicate_window: 300e9,
      max_msgs: 10_000,
      max_bytes: 32 * 1024 * 1024,
    });
    const consumers = await broker.consumers.list(`INBOX_${id}`).next();
    expect(consumers).toMatchObject([{ config: { max_ack_pending: 1, filter_subject: `agents.${id}.inbox` } }]);
    expect((await broker.streams.info(`OUTBOX_${id}`)).config.discard).toBe("old");
  }
});

test("the outbox mirrors what was delivered, with its row's hash and none of the client's headers", async () => {
  const home = await startHome();
  const broker = await inspectBroker(home);
  const smuggled = headers();
  smuggled.set("Nats-Rollup", "all");
  const sent = envelope("porter", { id: "m-1", recipient_id: "butler", payload: {} });
  await (await rawNats(home, "porter")).request("sg.call.porter.send", JSON.stringify(sent), {
    headers: smuggled,
    timeout: 5000,
  });

  const delivered = await broker.streams.getMessage("INBOX_butler", { seq: 1 });
  const copy = await broker.streams.getMessage("OUTBOX_porter", { seq: 1 });
  const [row] = await home.audit({ task_id: "m-1" });
  expect(copy.string()).toBe(delivered.string());
  expect(copy.header.get("Skillguard-Audit")).toContain(row.hash);
  expect(delivered.header.keys()).toEqual(["Nats-Msg-Id"]);
});

test("two senders may use the same message id", async () => {
  const home = await startHome();
  const received = await home.inboxOf("butler");
  for (const sender of ["porter", "owner"]) await home.send(sender, { type: "broadcast", id: "m-1" });
  await expect.poll(() => received.map(({ sender_id }) => sender_id)).toEqual(["porter", "owner"]);
});

test("a reload adds principals and devices without a restart, and readers that were waiting still get their messages", async () => {
  const home = await startHome();
  const [server] = serverPids(home.paths.dir);
  const waiting = await home.inboxOf("butler");
  const changes = await home.reload({
    principals: { cook: { role: "agent", may_message: ["butler"] } },
    ...devices({ pump: simulated("relay") }),
  });
  expect(changes).toEqual({ issued: ["cook"], revoked: [] });
  expect(statSync(home.paths.credential("cook")).mode & 0o777).toBe(0o600);

  await home.send("cook", { type: "broadcast" });
  await expect.poll(() => waiting).toMatchObject([{ sender_id: "cook" }]);
  await home.install({ action: "on(pump)", lease: "required", owner_override: true });
  expect((await home.command("owner", "on(pump)")).outcome).toBe("confirmed");
  expect(serverPids(home.paths.dir)).toEqual([server]);
});

test("a reload of a broken config, or of a new address, changes nothing", async () => {
  const home = await startHome();
  await expect(home.reload({ http: { listen: "127.0.0.1:1" } })).rejects.toThrow("needs a restart");
  writeFileSync(home.paths.config, "version: 1\nversion: 1\n");
  await expect(home.call("owner", "reload")).rejects.toThrow(/skillguard\.yaml:2:1 {2}duplicate key "version"/);
  expect((await home.command("owner", UNLOCK)).outcome).toBe("confirmed");
});

test("deleting a credential file and reloading replaces the key, an adapter's too", async () => {
  const home = await startHome();
  const old = await rawNats(home, "porter");
  for (const id of ["porter", "house"]) rmSync(home.paths.credential(id));
  expect(await home.reload()).toEqual({ issued: ["porter", "house"], revoked: ["porter", "house"] });
  await old.closed();
  await home.welcome();
  expect((await home.command("porter", UNLOCK)).outcome).toBe("confirmed");
});

test("while the broker is dead a command is blocked and a message waits, until the broker is restarted", async () => {
  const home = await startHome();
  const received = await home.inboxOf("butler");
  process.kill(serverPids(home.paths.dir)[0], "SIGKILL");
  await expect.poll(async () => (await http(home, "/readyz")).status).toBe(503);

  const send = (fields) => http(home, "/v1/send", { as: "owner", body: envelope("owner", fields) });
  const [command, message] = await Promise.all([send({}), send({ id: "m-1", recipient_id: "butler", payload: {} })]);
  expect(idsOf(command.body)).toEqual(["inbox"]);
  expect(message).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining("admitted and on record") } },
  });

  await expect.poll(() => received).toMatchObject([{ id: "m-1" }]);
  await expect
    .poll(async () => (await home.command("owner", "lock(front_door)", { id: "r-1" })).outcome)
    .toBe("confirmed");
  expect(home.moves()).toEqual(["lock(front_door)"]);
});
