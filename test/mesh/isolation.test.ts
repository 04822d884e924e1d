import { connect as connectNats } from "@nats-io/transport-node";
import { expect, test } from "vitest";
import { connect } from "../../client/index.ts";
import { inspectBroker } from "../support/broker.ts";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { http, rawNats } from "../support/raw.ts";

async function snapshot(broker) {
  const streams = await broker.streams.list().next();
  return Object.fromEntries(streams.map(({ config, state }) => [config.name, [state.last_seq, state.consumer_count]]));
}

test("nobody connects without a key", async () => {
  const home = await startHome();
  await expect(connectNats({ servers: home.credential("owner").mesh_url })).rejects.toThrow(/Authorization/i);
});

test("an agent cannot publish to a mailbox, call as another, read another's inbox or use the JetStream API", async () => {
  const home = await startHome();
  const broker = await inspectBroker(home);
  const before = await snapshot(broker);
  const porter = await rawNats(home, "porter");
  const subjects = [
    "agents.front_door.inbox",
    "agents.porter.inbox",
    "agents.porter.outbox",
    "sg.call.owner.send",
    "sg.js.CONSUMER.MSG.NEXT.INBOX_butler.reader",
    "sg.js.STREAM.DELETE.INBOX_porter",
    "$JS.API.STREAM.DELETE.INBOX_butler",
    "$JS.ACK.INBOX_butler.reader.1.1.1.1.1",
  ];
  for (const subject of subjects) {
    await expect(porter.request(subject, JSON.stringify(envelope("owner")))).rejects.toThrow(/Permissions Violation/);
  }
  expect(await snapshot(broker)).toEqual(before);
});

test("an agent that subscribes to everything overhears nothing", async () => {
  const home = await startHome();
  const porter = await rawNats(home, "porter");
  const heard = [];
  porter.subscribe(">", { callback: (_, message) => heard.push(message.subject) });
  await porter.flush();
  await home.command("owner", UNLOCK);
  porter.publish("sg.call.porter.hello");
  await expect.poll(() => heard).toEqual(["sg.call.porter.hello"]);
});

test("no reply subject on a pull, an ack or a call reaches another's inbox or the JetStream API", async () => {
  const home = await startHome(ADAPTER_AWAY);
  const broker = await inspectBroker(home);
  const targets = [
    "agents.front_door.inbox",
    "agents.butler.inbox",
    "agents.owner.outbox",
    "sg.call.owner.freeze",
    "$JS.API.STREAM.DELETE.INBOX_butler",
    "$JS.API.STREAM.PURGE.OUTBOX_owner",
    "$JS.API.CONSUMER.DELETE.INBOX_butler.reader",
  ];
  for (const _ of [...targets, ...targets]) await home.send("owner", { type: "broadcast" });
  const before = await snapshot(broker);

  const porter = await rawNats(home, "porter");
  const NEXT = "sg.js.CONSUMER.MSG.NEXT.INBOX_porter.reader";
  const pulled = porter.subscribe("pulled", { max: 1 });
  porter.publish(NEXT, "1", { reply: "pulled" });
  const { value: ownMessage } = await pulled[Symbol.asyncIterator]().next();
  const echoes = new Set();
  for (const reply of targets) {
    // Listening there keeps the server from dropping the reply for want of interest.
    porter.subscribe(reply, { callback: () => echoes.add(reply) });
    porter.publish("sg.call.porter.hello", "", { reply });
    porter.publish("sg.js.CONSUMER.INFO.INBOX_porter.reader", "", { reply });
    porter.publish(NEXT, JSON.stringify({ batch: 1, no_wait: true }), { reply });
    porter.publish(NEXT, JSON.stringify({ batch: 1, expires: 1e9 }), { reply });
    for (const kind of ["+WPI", "-NAK", "+NXT", "+ACK"]) porter.publish(ownMessage.reply, kind, { reply });
  }

  // The replies were sent, and came back to porter's own account. Newer servers refuse an API reply subject outright.
  await expect.poll(() => targets.filter((reply) => !echoes.has(reply) && !reply.startsWith("$JS"))).toEqual([]);
  await porter.request("sg.call.porter.hello");
  expect(await snapshot(broker)).toEqual(before);
  expect((await broker.streams.info("OUTBOX_owner")).state.messages).toBe(2 * targets.length);
  expect((await home.call("owner", "state")).frozen).toBe(false);
});

test("an agent cannot speak as another, write a fact, grant a lease, install a Skill or claim a command", async () => {
  const home = await startHome(ADAPTER_AWAY);
  expect(idsOf(await home.call("porter", "send", envelope("owner")))).toEqual([
    "identity",
    "present",
    "fresh",
    "lease",
  ]);
  expect(
    idsOf(
      await home.call("porter", "send", {
        v: 1,
        id: "h",
        type: "heartbeat",
        sender_id: "butler",
        timestamp: 0,
        payload: {},
      }),
    ),
  ).toEqual(["identity"]);
  await expect(home.call("porter", "send", envelope("porter", { origin_id: "owner" }))).rejects.toThrow(
    'unknown key "origin_id"',
  );

  await home.command("owner", UNLOCK, { id: "r-1", wait: false });
  const attempts = {
    observe: { fact: "presence", value: true },
    "lease.grant": { grantee: "porter", scope: [UNLOCK] },
    "skill.add": { name: "mine", policy: "", confirm: true },
    claim: { requester_id: "owner", task_id: "r-1" },
    result: { requester_id: "owner", task_id: "r-1", outcome: "confirmed" },
    "device.report": { device: "front_door", state: "locked", live: true },
    thaw: {},
    reload: {},
    "audit.list": {},
  };
  for (const [operation, input] of Object.entries(attempts)) {
    await expect(home.call("porter", operation, input)).rejects.toMatchObject({ code: "forbidden" });
    expect((await http(home, `/v1/${operation}`, { as: "porter", body: input })).status).toBe(403);
  }
  expect(await home.audit({ kind: "forbidden" })).toHaveLength(2 * Object.keys(attempts).length);
});

test("a removed principal loses its connection, its token and its messages", async () => {
  const home = await startHome();
  const credential = home.credential("porter");
  const porter = await connect({ credential });
  await home.send("owner", { type: "broadcast", id: "before" });
  expect(await home.reload({ principals: { porter: undefined } })).toEqual({ issued: [], revoked: ["porter"] });
  expect(await porter.closed).toMatchObject({ code: "unauthenticated" });

  await home.reload({ principals: { porter: { role: "agent" } } });
  await expect(connect({ credential })).rejects.toMatchObject({ code: "unauthenticated" });
  const headers = { authorization: `Bearer ${credential.token}` };
  expect((await http(home, "/v1/hello", { body: {}, headers })).status).toBe(401);

  const received = await home.inboxOf("porter");
  await home.send("owner", { type: "broadcast", id: "after" });
  await expect.poll(() => received.map(({ id }) => id)).toEqual(["after"]);
});
