import { expect, test } from "vitest";
import { judgeConditions } from "../../core/authorization/transition-conditions.ts";
import { DAY, formatInstant, HOUR, MINUTE } from "../../core/base/time.ts";
import { loadPolicies } from "../../core/policy/load.ts";
import { isOutstanding, occurrenceOf } from "../../core/policy/occurrence.ts";

const instant = (text) => Date.parse(text) / 1000;

test.each([
  ["an ordinary time", "Europe/London", "23:00", "2027-03-27", ["03-27T23:00", "03-28T22:00", "03-29T22:00"]],
  ["the missing hour", "Europe/London", "1:30", "2027-03-27", ["03-27T01:30", "03-28T01:00", "03-29T00:30"]],
  ["the repeated hour", "Europe/London", "01:30", "2027-10-30", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]],
  ["a missing midnight", "America/Santiago", "00:00", "2026-09-05", ["09-05T04:00", "09-06T04:00", "09-07T03:00"]],
  ["a repeated 23:30", "America/Santiago", "23:30", "2026-04-04", ["04-04T02:30", "04-05T02:30", "04-06T03:30"]],
])("a trigger fires once a day through %s", (_, zone, time, from, expected) => {
  const start = instant(from);
  const fired = [];
  let last = occurrenceOf(time, start, zone);
  for (let now = start; now < start + 3 * DAY; now += 30 * MINUTE) {
    const occurrence = occurrenceOf(time, now, zone);
    if (!isOutstanding(occurrence, last)) continue;
    last = { day: occurrence.day, at: now };
    fired.push(formatInstant(now).slice(5, 16));
    expect(occurrence.at).toBe(now);
  }
  expect(fired).toEqual(expected);
});

test("one firing on a clock that was a year ahead does not silence a trigger", () => {
  const occurrence = occurrenceOf("23:00", instant("2027-01-02T23:00Z"), "UTC");
  expect(isOutstanding(occurrence, { day: "2028-01-01", at: occurrence.at - DAY })).toBe(true);
  expect(isOutstanding(occurrence, { day: "2028-01-01", at: occurrence.at - HOUR })).toBe(false);
});

const withTrigger = (on) => `action: lock(door)\nlease: required\ntransitions:\n  - run: lock(door)\n    on: ${on}\n`;

test.each(["{ at: 23:00 }", "{at: 7:05}", "\n      at: 23:00"])("a time needs no quotes in %j", (on) => {
  expect(on).toContain(loadPolicies(withTrigger(on), "p.yaml").transitions[0].on.at);
});

test.each([
  ['{ at: "24:00" }', '5:15  transitions[0].on.at must be a time of day from "00:00" to "23:59"'],
  ["{ at: 11pm }", "5:15  transitions[0].on.at must be a time of day"],
  ["{ at: 23 }", "5:15  transitions[0].on.at must be a time of day"],
  ['{ att: "23:00" }', 'unknown key "att". Did you mean "at"?'],
  ['{ at: "23:00", days: [mon] }', 'unknown key "days"'],
  ["{}", "5:9  transitions[0].on needs fact, action, after_sec or at"],
])("the trigger %s is refused", (on, message) => {
  expect(() => loadPolicies(withTrigger(on), "p.yaml")).toThrow(message);
});

const isOpen = { field: "state.devices.garage", op: "eq", value: "open" };
const isHome = { field: "state.presence", op: "eq", value: true };

test.each([
  [[isOpen, isHome], "open", true, true],
  [[isOpen, isHome], "offline", false, false],
  [[isOpen, isHome], "moving", undefined, { doubts: ["garage is moving", "presence is not known"] }],
  [[{ ...isOpen, op: "neq" }], "unknown", true, { doubts: ["garage is unknown"] }],
  [[{ ...isOpen, value: "offline" }], "offline", true, true],
  [[{ any_of: [isOpen, isHome] }], "offline", true, true],
])("the conditions %j, with a garage that is %s and presence %s, give %j", (conditions, garage, presence, truth) => {
  const state = { devices: { garage }, presence };
  expect(judgeConditions(conditions, { envelope: {}, state, now: 0, owners: [] })).toEqual(truth);
});
