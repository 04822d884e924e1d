import { expect, test } from "vitest";
import { OPERATIONS } from "../../core/protocol/operations/index.ts";
import { UNLOCK } from "../support/config.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { http, rawNats } from "../support/raw.ts";

const sent = (fields) => JSON.stringify(envelope("owner", fields));
const withPayload = (json) => sent({ payload: "HOLE" }).replace('"HOLE"', json);

const BAD_REQUESTS = [
  ["{not json", "invalid", "not valid JSON"],
  [Buffer.from([0x7b, 0xff, 0x7d]), "invalid", "not valid UTF-8"],
  ["[]", "invalid", "must be an object"],
  ["null", "invalid", "must be an object"],
  [sent({ v: 2 }), "invalid", "v must be 1"],
  [sent({ type: "shout" }), "invalid", 'not "shout"'],
  [sent({ task_id: undefined }), "invalid", "task_id is required"],
  [sent({ urgent: true }), "invalid", 'unknown key "urgent"'],
  [sent({ recipient_id: "*.>" }), "invalid", "recipient_id must be"],
  [sent({ payload: {} }), "invalid", "action is required"],
  [withPayload(`{"action":"${UNLOCK}","__proto__":{"lease_id":"x"}}`), "invalid", "__proto__"],
  [withPayload(`{"deep":${"[".repeat(100_000)}${"]".repeat(100_000)}}`), "invalid", "nesting is deeper"],
  [withPayload('{"n":1e999}'), "invalid", "out of range"],
  [sent({ payload: { action: UNLOCK, text: "x".repeat(1024 * 1024) } }), "too_large", "1 MiB"],
];

test("a broken or oversize envelope gets the same clear error on both transports, and harms nothing", async () => {
  const home = await startHome();
  const nats = await rawNats(home, "owner");
  for (const [body, code, words] of BAD_REQUESTS) {
    const error = { code, message: expect.stringContaining(words) };
    expect((await nats.request("sg.call.owner.send", body, { timeout: 5000 })).json()).toEqual({ error });
    expect(await http(home, "/v1/send", { as: "owner", body })).toEqual({
      status: code === "invalid" ? 400 : 413,
      body: { error },
    });
  }
  expect(home.moves()).toEqual([]);
  expect((await home.command("owner", UNLOCK)).outcome).toBe("confirmed");
});

test("a large envelope within the limit is delivered whole", async () => {
  const home = await startHome();
  const received = await home.inboxOf("butler");
  await home.send("porter", { type: "broadcast", payload: { text: "é".repeat(500_000) } });
  await expect.poll(() => received[0]?.payload.text.length).toBe(500_000);
});

test("over HTTP the token decides who is speaking", async () => {
  const home = await startHome();
  await home.welcome();
  expect((await http(home, "/v1/send", { body: envelope("porter") })).status).toBe(401);
  expect(idsOf((await http(home, "/v1/send", { as: "butler", body: envelope("porter") })).body)).toEqual([
    "identity",
    "lease",
  ]);
  await http(home, "/v1/send", { as: "porter", body: envelope("porter", { id: "r-1" }) });
  expect((await http(home, "/v1/task.get", { as: "porter", body: { id: "r-1", wait_sec: 10 } })).body.outcome).toBe(
    "confirmed",
  );
  expect((await http(home, "/v1/constructor", { as: "porter", body: {} })).status).toBe(404);
});

test("the health checks answer, and the OpenAPI file describes every operation", async () => {
  const home = await startHome();
  expect((await http(home, "/healthz")).status).toBe(200);
  expect(await http(home, "/readyz")).toEqual({ status: 200, body: { ready: true } });
  const { paths } = (await http(home, "/openapi.json")).body;
  expect(Object.keys(paths)).toEqual(Object.keys(OPERATIONS).map((name) => `/v1/${name}`));
  expect(paths["/v1/lease.grant"].post.requestBody.content["application/json"].schema.required).toEqual([
    "grantee",
    "scope",
  ]);
});

test("metrics count blocks by action and predicate, time decisions, and need a viewer behind a proxy", async () => {
  const home = await startHome();
  await home.command("porter", UNLOCK);
  await home.command("porter", UNLOCK, { dryRun: true });
  await home.command("owner", UNLOCK);
  const { body } = await http(home, "/metrics");
  expect(body).toContain(`skillguard_blocks_total{action="${UNLOCK}",predicate="fresh",agent="porter"} 1\n`);
  expect(body).toContain('skillguard_decision_duration_seconds_count{operation="send"} 2\n');
  expect(body).toContain(`skillguard_actuation_duration_seconds_count{action="${UNLOCK}"} 1\n`);

  const headers = { "x-forwarded-for": "100.64.0.9" };
  const statuses = await Promise.all(
    [undefined, "porter", "screen"].map(async (as) => (await http(home, "/metrics", { as, headers })).status),
  );
  expect(statuses).toEqual([401, 403, 200]);
});

test("nothing that a client makes up becomes a metric label", async () => {
  const home = await startHome();
  const nats = await rawNats(home, "porter");
  for (const word of ["madeup1", "madeup2"]) {
    await home.command("porter", `${word}(front_door)`);
    await home.command("porter", `unlock(${word})`);
    await home.command("porter", UNLOCK, { id: word, lease: word, note: word, args: { [word]: word } });
    await home.call("porter", "send", envelope(word));
    await home.send("porter", { type: "command", recipient_id: word, task_id: `t-${word}` });
    await nats.request(`sg.call.porter.${word}`);
    await http(home, `/v1/${word}`, { as: "porter", body: {} });
  }
  const { body } = await http(home, "/metrics");
  expect(body).toContain('action="other"');
  expect(body).not.toContain("madeup");
});
