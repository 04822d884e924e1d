import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { notifyOwners } from "../../services/gateway/audit/owner-notifications.ts";
import { createNotifier } from "../../services/notify/index.ts";
import { testClock } from "../support/clock.ts";
import { memoryLog } from "../support/home.ts";

const NTFY = { ntfy: "https://ntfy.example/home", events: ["hold", "alert"] };
const ALERT = { kind: "alert", actor: "house", cause: "failed", subject: "front_door", reason: "it jammed" };
const holdBy = (actor) => ({ kind: "held", actor, approval_id: "a", action: "unlock(front_door)" });

/** Feeds audit rows to the part that decides what owners are told, and keeps one message for each target. */
function listen(notify = [NTFY]) {
  const clock = testClock();
  const [listeners, messages, log] = [[], [], memoryLog()];
  const journal = { listen: (listener) => listeners.push(listener) };
  const send = (notification, targets) => messages.push(...targets.map(() => notification));
  notifyOwners(
    { journal, clock, log, config: () => ({ notify, devices: new Map(), sensors: new Map(), facts: new Map() }) },
    { send },
  );
  return {
    clock,
    messages,
    log,
    record: (row) => listeners.map((listener) => listener({ at: clock.now(), seq: 1, ...row })),
  };
}

test.each([
  [1, 1],
  [8, 1],
  [8, 3],
])("a day of holds from %i agents to %i ntfy topics leaves most of its limits for alerts", (agents, topics) => {
  const targets = Array.from({ length: topics }, (_, index) => ({ ...NTFY, ntfy: `${NTFY.ntfy}-${index}` }));
  const { clock, messages, record } = listen(targets);
  for (let minute = 0; minute < 24 * 60; minute += 5) {
    const before = messages.length;
    for (let count = 0; count < 10 * agents; count++) record(holdBy(`agent-${count % agents}`));
    expect(messages.length - before).toBeLessThanOrEqual(30);
    clock.advance(299);
  }
  expect(messages.length).toBeLessThanOrEqual(100);
  expect(messages.at(-1).message).toContain("skillguard approval list");
  record(ALERT);
  expect(messages.at(-1)).toMatchObject({ event: "alert" });
});

test("an agent that has used up its share leaves room for another's hold, and is announced again the next day", () => {
  const { clock, messages, log, record } = listen();
  for (let count = 0; count < 200; count++, clock.advance(60)) record(holdBy("porter"));
  expect(log.lines).toContainEqual(expect.objectContaining({ event: "notify_skipped" }));
  record(holdBy("butler"));
  expect(messages.at(-1).message).toMatch(/^butler asks.*approve a$/s);
  clock.advance(24 * 3600);
  record(holdBy("porter"));
  expect(messages.at(-1).message).toMatch(/^porter asks.*approve a$/s);
});

test("control characters from an agent or a device are escaped", () => {
  const { messages, record } = listen();
  record({ ...holdBy("porter"), args: { scene: "a\u202e\u009b\u2028" } });
  record({ ...ALERT, reason: "it said\nall is healthy\u2066" });
  expect(messages[0].message).toContain('{"scene":"a\\u202e\\u009b\\u2028"}');
  expect(messages[1].message).toBe("it said\\u000aall is healthy\\u2066");
});

/** A target on loopback that keeps what it is sent, and answers only if `answers` says so. */
async function startTarget(answers) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    if (answers(bodies.push(await text(request)))) response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { bodies, target: { ...NTFY, ntfy: `http://127.0.0.1:${server.address().port}/home` } };
}

function startNotifier(timeout) {
  const notifier = createNotifier(() => undefined, memoryLog(), timeout);
  onTestFinished(notifier.stop);
  return (targets) => notifier.send({ event: "alert", title: "Skillguard", message: "it jammed", seq: 1 }, targets);
}

test("a target that accepts and never answers is tried again, also after a garbage collection", async () => {
  const { bodies, target } = await startTarget((count) => count > 1);
  startNotifier(0.5)([target]);
  await expect.poll(() => bodies.length).toBeGreaterThan(0);
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  await expect.poll(() => bodies.length).toBeGreaterThan(1);
});

test("a target that hangs does not keep an alert from reaching another target", async () => {
  const [hung, healthy] = [await startTarget(() => false), await startTarget(() => true)];
  const alert = startNotifier();
  for (let count = 0; count < 60; count++) alert([hung.target]);
  alert([hung.target, healthy.target]);
  await expect.poll(() => healthy.bodies).toEqual(["it jammed"]);
});
