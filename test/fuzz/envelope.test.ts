import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../core/input/json-text.ts";
import { parseAs } from "../../core/input/validate.ts";
import { DevicePayload, Envelope } from "../../core/protocol/envelope.ts";
import { textsLike } from "./mutants.ts";
import { parsedOrRefused, runs, TIME_LIMIT } from "./runs.ts";

const task = { recipient_id: "butler", task_id: "t-1" };
const ENVELOPES = [
  { ...task, type: "command", payload: { action: "set(heating)", args: { temperature: 20 }, lease_id: "l-1" } },
  { ...task, type: "delegation", context_id: "c-1", hop_count: 0, parent_task_id: "t-0" },
  { ...task, type: "result", task_state: "completed", payload: { requester_id: "butler" } },
  { ...task, type: "task.progress", task_state: "working", timestamp: "2026-01-05T09:30:00Z" },
  { ...task, type: "cancel" },
  { type: "status", agent_state: "idle" },
  ...["broadcast", "register", "heartbeat", "log"].map((type) => ({ type })),
].map((fields) => ({ v: 1, id: "m-1", sender_id: "porter", timestamp: 0, payload: { text: "hello" }, ...fields }));

const reader = (schema) => (text) => parseAs(schema, parseJson(text, "the request"), "the request");
const SAYS_WHY = /^the request:? \S+ \S/;

test("any text is an envelope that reads back the same, or is refused in words", TIME_LIMIT, () => {
  const read = reader(Envelope);
  const results = new Set();
  for (const sample of ENVELOPES) expect(read(JSON.stringify(sample))).toEqual(sample);

  const property = fc.property(textsLike(ENVELOPES), (text) => {
    const envelope = parsedOrRefused(read, text, SAYS_WHY);
    results.add(envelope ? "read" : "refused");
    if (envelope) expect(envelope).toEqual(JSON.parse(text));
  });
  fc.assert(property, runs(1000));
  expect(results).toEqual(new Set(["read", "refused"]));
});

test("any payload names an action on a device, or is refused in words", TIME_LIMIT, () => {
  const property = fc.property(textsLike([ENVELOPES[0].payload]), (text) => {
    const payload = parsedOrRefused(reader(DevicePayload), text, SAYS_WHY);
    if (payload) expect(payload.action).toMatch(/^[\w-]+\([\w-]+\)$/);
  });
  fc.assert(property, runs(300));
});
