import { expect, test } from "vitest";
import { loadPolicies } from "../../core/policy/load.ts";

const load = (more) => () => loadPolicies(`action: pulse(water)\nlease: required\n${more}`, "policy.yaml");
const DRY = "field: state.leak, op: eq, value: false";

test.each([
  ["budget: [{ count: 3, per_sec: 1h }]", 'not "1h". If it is a time, write it in seconds: 3600'],
  ["budget: [{ sum: seconds, max: 30m, per_sec: 60 }]", "write it in seconds: 1800"],
  ["max_change: { arg: temperature, by: 3°C, per_sec: 60 }", "no quotes and no unit: 3"],
  ['approval: { count: "2" }', "no quotes and no unit: 2"],
  ["budget: { count: 3, per_sec: 60 }", "Put it in square brackets"],
  ["guards: [{ field: state.clock, op: within_hours, hours: 22:00-06:00 }]", "Put it in square brackets"],
  ["max_change: [{ arg: temperature, by: 3, per_sec: 60 }]", "Write the one item by itself"],
  [`guards: [{ ${DRY}, say: Sorry, it is wet. }]`, "a comma ends a value"],
])("%s gets a next step", (mistake, advice) => {
  expect(load(mistake)).toThrow(advice);
});

test.each([
  ["cooldown_sec: soon", /not "soon"$/],
  ["budget:", /not null$/],
  [`guards: [{ ${DRY}, sai: Wet. }]`, /Did you mean "say"\?$/],
])("%s gets no advice that would not help", (mistake, message) => {
  expect(load(mistake)).toThrow(message);
});
