import { expect, test } from "vitest";
import { GATEWAY_CHECKS, sayOf } from "../../core/protocol/checks.ts";
import { narrowFailures } from "../../core/visibility/failures.ts";
import { sightOf } from "../../core/visibility/sight.ts";
import { createNarrowing } from "../../services/gateway/requests/narrowing.ts";
import { readConfig } from "../../services/home/config.ts";
import { homeAt } from "../../services/home/layout.ts";
import { ADAPTER_AWAY, configWith, devices, simulated, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { http, rawNats } from "../support/raw.ts";

const porterSees = (sees) => ({ principals: { porter: { sees } } });
const load = (changes) => readConfig(homeAt(folder({ "skillguard.yaml": configWith(changes) })));

test.each([
  [
    porterSees(["presense"]),
    /skillguard.yaml:\d+:\d+ .*unknown device, group or fact "presense". Did you mean "presence"/,
  ],
  [porterSees(["butler"]), /butler is a principal.*may_message/],
  [{ principals: { screen: { sees: [] } } }, /sees is for agents, and screen has the role viewer/],
])("a wrong sees is refused: %j", (changes, message) => {
  expect(() => load(changes)).toThrow(message);
});

test.each(GATEWAY_CHECKS)("a condition with the id %s is not taken for the gateway's own check", (id) => {
  const sight = { agent: "guest", devices: ["door"], knownDevices: ["door"], peers: [], leases: [] };
  const failure = { id, reason: "presence is false", say: sayOf(id, undefined) };
  const told = narrowFailures([failure], { sight, recipient: "door", action: "unlock(door)", isBlocked: true });
  expect(told).toEqual([{ id: "condition", reason: expect.not.stringContaining("presence") }]);
});

test.each([
  ["garage", "opener", "opener"],
  ["button", "opener", "condition"],
  ["button", "off_when", "condition"],
])("a command to %s that fails the check %s is told as %s", (recipient, id, told) => {
  const config = load({
    ...porterSees(["garage", "button"]),
    facts: { shut: { type: "boolean", sources: ["phone"] } },
    ...devices({
      button: simulated("relay"),
      garage: { kind: "cover", driver: "opener", relay: "button", closed: "shut" },
    }),
  });
  const refused = { sight: sightOf("porter", config, () => []), recipient, isBlocked: true };
  expect(narrowFailures([{ id, reason: "the whole reason" }], refused)).toMatchObject([{ id: told }]);
});

test("a fault's words are kept for the log, and are not told to the agent", async () => {
  const config = load(porterSees([]));
  const answerInSight = createNarrowing({ config: () => config, store: { leases: { of: () => [] } } });
  const fault = new Error("presence is broken");
  const answer = answerInSight({ id: "porter", role: "agent" }, "state", {}, () => Promise.reject(fault));
  await expect(answer).rejects.toMatchObject({ message: expect.not.stringContaining("presence"), cause: fault });
});

test("a change of sees takes effect at once, also on old tasks and waiting requests, and lasts a restart", async () => {
  const home = await startHome(ADAPTER_AWAY);
  const seen = async (id) => {
    const state = await home.call(id, "state");
    return [...state.devices.map(({ id }) => id), ...state.facts.map(({ fact }) => fact)];
  };
  await home.grant();
  const blocked = await home.command("porter", UNLOCK, { id: "before" });
  expect(idsOf(blocked)).toEqual(["present", "fresh"]);
  await home.observe("phone", "presence", true);
  await home.command("porter", UNLOCK, { id: "waiting", wait: false });
  const waiting = home.call("porter", "task.get", { id: "waiting", wait_sec: 20 });
  // The gateway serves one agent's requests in order, so the request above is waiting by now.
  await home.call("porter", "hello");

  await home.reload({ groups: { hall: ["front_door"] }, ...porterSees(["hall"]) });
  expect(await seen("porter")).toEqual(["front_door"]);
  expect(await seen("butler")).toEqual(["front_door", "lamp", "presence", "deny_mode"]);
  expect(JSON.stringify(await home.call("porter", "task.get", { id: "before" }))).not.toMatch(/presen/);
  await home.observe("phone", "presence", false);
  await home.call("house", "claim", { requester_id: "porter", task_id: "waiting" });
  expect(await waiting).toMatchObject({ outcome: "refused", failed: [{ id: "condition" }] });
  expect((await http(home, "/metrics")).body.error.message).toMatch(/while an agent has sees.*Prometheus/);
  expect((await http(home, "/metrics", { as: "screen" })).status).toBe(200);

  await home.reload({ groups: { hall: ["front_door", "lamp"] } });
  expect(await seen("porter")).toEqual(["front_door", "lamp"]);

  // The restart expires this command, and its result is delivered by the next run.
  await home.observe("phone", "presence", true);
  await home.command("porter", UNLOCK, { id: "cut-off", wait: false });
  await home.restart(() => home.edit(porterSees([])));
  expect(await seen("porter")).toEqual([]);
  const mail = await home.inboxOf("porter");
  await expect.poll(() => mail.map(({ payload }) => payload.outcome)).toEqual(["refused", "expired"]);
  expect(JSON.stringify(mail)).not.toMatch(/presen|restart/);

  await home.reload(porterSees(undefined));
  expect((await home.call("porter", "task.get", { id: "before" })).failed).toEqual(blocked.failed);
  expect((await http(home, "/metrics")).status).toBe(200);
}, 60_000);

test("a lease opens an unseen device only while it is active, whatever the clock or other sends do", async () => {
  const home = await startHome({ ...ADAPTER_AWAY, timezone: "Europe/London", ...porterSees([]) }, { skills: [] });
  await home.install({ action: UNLOCK, guards: [{ field: "envelope.sender_id", op: "eq", value: "porter" }] });
  const tryAt = async (at) => idsOf(await home.call("owner", "dry_run", envelope("owner", { agent: "porter", at })));
  const enter = async () => idsOf(await home.command("porter", UNLOCK, { wait: false }));
  expect(await enter()).toEqual(["recipient"]);

  // Summer time starts in this night, so the lease lasts only an hour.
  await home.grant({ from: "2034-03-26T00:30", until: "2034-03-26T02:30" });
  expect([await tryAt("2034-03-26T01:29:00Z"), await tryAt("2034-03-26T01:30:00Z")]).toEqual([[], ["sees"]]);

  await home.grant({ duration_sec: 60 });
  // These share one transaction, which a malformed command to a hidden principal must not spoil.
  const malformed = envelope("porter", { recipient_id: "owner", payload: { action: 7 } });
  const answers = await Promise.all([
    enter(),
    home.call("porter", "send", malformed).catch(({ code }) => code),
    enter(),
  ]);
  expect(answers).toEqual([[], "invalid", []]);

  home.clock.advance(61);
  expect(await enter()).toEqual(["lease"]);
  home.clock.step(-3600);
  expect(await enter()).toEqual(["lease"]);
});

test("the broker refuses a hidden mailbox in the same words as one that does not exist", async () => {
  const home = await startHome(porterSees([]), { skills: [] });
  const porter = await rawNats(home, "porter");
  const refusalsFor = (name) =>
    Promise.all(
      [`sg.js.CONSUMER.INFO.INBOX_${name}.reader`, `$JS.API.STREAM.INFO.OUTBOX_${name}`, `sg.call.${name}.hello`].map(
        (subject) => porter.request(subject).catch(({ message }) => message.replace(name, "NAME")),
      ),
    );
  const missing = await refusalsFor("nothing");
  expect(missing).toEqual(Array(3).fill(expect.stringContaining("Permissions Violation")));
  expect([await refusalsFor("front_door"), await refusalsFor("butler")]).toEqual([missing, missing]);
  for (const subject of ["$JS.API.STREAM.NAMES", "$SYS.REQ.ACCOUNT.PING.CONNZ", "$JS.API.STREAM.INFO.OUTBOX_porter"])
    await expect(porter.request(subject)).rejects.toThrow(/Permissions Violation/);
});

test("the lease that opens an unseen device is spent, and must still be active at the claim", async () => {
  const home = await startHome({ ...ADAPTER_AWAY, ...porterSees(["front_door"]) }, { skills: [] });
  await home.install({ action: UNLOCK, guards: [{ field: "envelope.sender_id", op: "eq", value: "porter" }] });
  const send = (id) => home.command("porter", UNLOCK, { id, wait: false });
  const claim = async (task_id) => (await home.call("house", "claim", { requester_id: "porter", task_id })).kind;

  await send("unseen-since");
  await home.reload(porterSees([]));
  expect(await claim("unseen-since")).toBe("refused");

  const { id } = await home.grant();
  await send("revoked-since");
  await home.call("owner", "lease.revoke", { id });
  expect(await claim("revoked-since")).toBe("refused");
  expect(idsOf(await home.call("porter", "task.get", { id: "revoked-since" }))).toEqual(["lease"]);

  await home.grant({ uses: 1 });
  await Promise.all([send("first"), send("second")]);
  expect(await claim("first")).toBe("granted");
  await home.call("house", "result", { requester_id: "porter", task_id: "first", outcome: "failed" });
  expect(await claim("second")).toBe("refused");
});
