// Group commit and the delivery queue on a real store. The broker is a stand-in here, so that it can fail on cue.
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../core/config/load.ts";
import { createDeliveryQueue } from "../../services/gateway/messaging/delivery-queue.ts";
import { createGroupCommit } from "../../services/gateway/runtime/group-commit.ts";
import { createJournal } from "../../services/gateway/runtime/journal.ts";
import { openStore } from "../../services/store/index.ts";
import { testClock } from "../support/clock.ts";
import { configWith } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { memoryLog } from "../support/home.ts";

const MESSAGE = { sender: "porter", id: "m-1", recipients: ["butler"], body: "{}" };

function openQueue() {
  const store = openStore(join(folder(), "store.db"));
  onTestFinished(store.close);
  const [clock, log, config] = [testClock(), memoryLog(), loadConfig(JSON.stringify(configWith()), "config")];
  const journal = createJournal(store, clock, log);
  const retract = vi.fn(async () => {});
  const mailboxes = {
    isReachable: () => true,
    deliver: vi.fn(async () => {}),
    mirror: vi.fn(async () => ({ retract })),
  };
  const queue = createDeliveryQueue({ store, journal, clock, log, config: () => config }, mailboxes, 1);
  const record = (actor) => journal.record({ kind: "thawed", actor });
  const enqueue = () => journal.write("lazy", () => queue.enqueue(MESSAGE, record("porter")));
  const retryLater = async () => {
    clock.advance(2);
    queue.retry();
    await queue.drain();
  };
  return { store, journal, mailboxes, retract, queue, record, enqueue, retryLater };
}

test("work that arrives together shares a transaction, and fails together", async () => {
  const { store, journal, record } = openQueue();
  const write = vi.fn(journal.write);
  const groupCommit = createGroupCommit({ write });
  expect(await Promise.all(["a", "b"].map((actor) => groupCommit(() => record(actor).seq)))).toEqual([1, 2]);
  expect(write).toHaveBeenCalledOnce();

  const results = await Promise.allSettled([groupCommit(() => record("c")), groupCommit(() => expect.fail("a fault"))]);
  expect([results.map(({ status }) => status), store.audit.highestSeq()]).toEqual([["rejected", "rejected"], 2]);
});

test("a delivery whose transaction fails is never published", async () => {
  const { journal, mailboxes, enqueue, retryLater } = openQueue();
  expect(() => journal.write("lazy", () => [enqueue(), expect.fail("a fault")])).toThrow("a fault");
  await retryLater();
  expect(mailboxes.deliver).not.toHaveBeenCalled();
});

test("a message that the broker did not take is published again, and then forgotten", async () => {
  const { store, mailboxes, queue, enqueue, retryLater } = openQueue();
  mailboxes.deliver.mockRejectedValueOnce(new Error("timeout"));
  enqueue();
  expect(await queue.isSettled(MESSAGE)).toBe(false);
  await retryLater();
  expect([await queue.isSettled(MESSAGE), store.deliveries.all().size]).toEqual([true, 0]);
  expect(mailboxes.deliver).toHaveBeenCalledTimes(2);
});

test("if only the outbox fails, the inbox does not get the message twice", async () => {
  const { mailboxes, queue, enqueue, retryLater } = openQueue();
  mailboxes.mirror.mockRejectedValueOnce(new Error("timeout"));
  enqueue();
  expect(await queue.waitForDelivery(MESSAGE)).toBe(true);
  await retryLater();
  expect([mailboxes.deliver.mock.calls.length, mailboxes.mirror.mock.calls.length]).toEqual([1, 2]);
});

test("a message that every inbox refuses is recorded as undelivered, and leaves no copy", async () => {
  const { store, mailboxes, retract, queue, enqueue } = openQueue();
  mailboxes.deliver.mockResolvedValueOnce("the inbox of butler is full");
  enqueue();
  expect(await queue.waitForDelivery(MESSAGE)).toBe(false);
  expect(retract).toHaveBeenCalledOnce();
  expect(store.audit.list({ limit: 1 })).toMatchObject([{ kind: "undelivered", failed: [{ id: "inbox" }] }]);
});
