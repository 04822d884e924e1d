import { expect, test } from "vitest";
import { transition } from "../../core/tasks/transition.ts";

const COMMAND = Object.freeze({
  kind: "device",
  id: "t-1",
  requester: "porter",
  worker: "front_door",
  command: { sender: "porter", origin: "porter", action: "unlock(front_door)", args: {}, lease_id: "l-1" },
  created_at: 100,
  due_at: 130,
  state: "submitted",
  decision: "allow",
  failed: [],
});

const HELD = { type: "held", until: 400, hold: { id: "t-1", body: "{}" } };
const APPROVED = { type: "approved", now: 300, lease_id: "l-2" };
const CLAIMED = { type: "claimed", now: 301, resultDue: 316 };
const ENDED = { type: "ended", outcome: "confirmed" };

const after = (...events) => events.reduce((task, event) => transition(task, event), COMMAND);

test("an approved command has its whole time to be claimed, on the lease that holds now", () => {
  expect(after(HELD)).toMatchObject({ state: "auth-required", decision: "hold", due_at: 400 });
  expect(after({ type: "reviewed" }, HELD, APPROVED)).toMatchObject({
    state: "submitted",
    decision: "allow",
    due_at: 330,
    hold: undefined,
    passed: ["review", "approval"],
    command: { lease_id: "l-2" },
  });
});

test("a late report leaves the outcome as it was", () => {
  const task = after(CLAIMED, { type: "ended", outcome: "unknown" }, { type: "reported_late", report: "unlocked" });
  expect(task).toMatchObject({ state: "failed", outcome: "unknown", late_report: "unlocked", claimed_at: 301 });
});

test("an undelivered message rejects the task that it opened, and puts back any other", () => {
  const failed = [{ id: "inbox", reason: "it is full" }];
  expect(after({ type: "undelivered", failed })).toMatchObject({ state: "rejected", decision: "block", failed });
  const finished = { kind: "agent", id: "t-2", state: "completed", decision: "allow", failed: [] };
  expect(transition(finished, { type: "undelivered", was: "working", failed })).toEqual({
    ...finished,
    state: "working",
  });
});

test.each([
  ["claimed twice", [CLAIMED, CLAIMED]],
  ["claimed while it is held", [HELD, CLAIMED]],
  ["claimed after it has ended", [ENDED, CLAIMED]],
  ["approved without a hold", [APPROVED]],
  ["ended twice", [CLAIMED, ENDED, ENDED]],
])("a command cannot be %s", (_, events) => {
  expect(() => after(...events)).toThrow("so it cannot be");
});
