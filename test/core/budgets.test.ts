import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeSpending } from "../../core/authorization/budgets.ts";
import {
  NOTHING_SPENT,
  shiftedBy,
  spendingAfter,
  withUse,
  withValuesClaimed,
  withValuesFailed,
  withValuesKnown,
} from "../../core/authorization/spending.ts";
import { DAY, HOUR, parseDuration } from "../../core/base/time.ts";
import { loadConfig } from "../../core/config/load.ts";
import { formatIssue } from "../../core/input/issues.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { runs } from "../fuzz/runs.ts";
import { configWith, devices, simulated } from "../support/config.ts";

const WATER = { action: "pulse(water)", budget: [{ sum: "seconds", max: 1800, per_sec: DAY }] };
const HEATING = { action: "set(heating)", max_change: { arg: "temperature", by: 3, per_sec: HOUR } };

const reasonsFor = (limits, args, spending, now) =>
  judgeSpending(limits, args, spending, now)
    .failed.map(({ reason }) => reason)
    .join("\n");
const after = (limits, arg, history) =>
  spendingAfter(
    limits,
    history.map(([at, value]) => ({ at, args: { [arg]: value } })),
  );

test.each([
  [600, 7200, ""],
  [
    601,
    7200,
    "pulse(water) has a budget of 1800 for seconds in 24 h, and only 600 is left. Try again in 22 h, or ask for 600 at most",
  ],
  [1201, 7200.5, "Try again in 23 h,"],
  [-601, 7200, "only 600 is left"],
  [1200, DAY - 0.2, "Try again in 1 s"],
  [1200, DAY, ""],
  [1801, 9 * DAY, "so 1801 can never fit. Ask for 1800 at most"],
  ["60", 7200, "so the command must give seconds as a number"],
  [undefined, 7200, "so the command must give seconds as a number"],
])("after two waterings of 600 s, a third of %s s at %s s gives %j", (seconds, now, reason) => {
  const found = reasonsFor(
    WATER,
    { seconds },
    after(WATER, "seconds", [
      [0, 600],
      [HOUR, -600],
    ]),
    now,
  );
  expect(reason ? found : `(${found})`).toContain(reason || "()");
});

test("amounts that add up to the limit fit, although their binary fractions do not", () => {
  const limits = { action: "pulse(water)", budget: [{ sum: "seconds", max: 0.3, per_sec: 60 }] };
  expect(reasonsFor(limits, { seconds: 0.2 }, after(limits, "seconds", [[0, 0.1]]), 1)).toBe("");
});

test.each([
  ["the first command ever", [], 30, 0, ""],
  [
    "a value that was set long ago",
    [[-90 * DAY, 16]],
    23,
    0,
    "It is 16, so 23 can never fit in one step. Go in steps: ask for 13 to 19 now",
  ],
  [
    "creeping up",
    [
      [-DAY, 16],
      [0, 19],
    ],
    20,
    600,
    "it has been from 16 to 19 in that time. Try again in 50 min, or ask for 16 to 19",
  ],
  [
    "the next step, an hour later",
    [
      [-DAY, 16],
      [0, 19],
    ],
    22,
    HOUR,
    "",
  ],
  [
    "a swing to the other side",
    [
      [-DAY, 19],
      [0, 21],
    ],
    17.9,
    1,
    "can never fit in one step",
  ],
  [
    "going back",
    [
      [-DAY, 16],
      [0, 19],
    ],
    16,
    1,
    "",
  ],
  [
    "repeating the value after an owner's jump",
    [
      [-DAY, 16],
      [0, 25],
    ],
    25,
    1,
    "",
  ],
  [
    "a step just after an owner's jump",
    [
      [-DAY, 16],
      [0, 25],
    ],
    24,
    60,
    "Try again in 59 min",
  ],
  [
    "a step an hour after an owner's jump",
    [
      [-DAY, 16],
      [0, 25],
    ],
    22,
    HOUR,
    "",
  ],
])("max_change judges %s", (_, history, temperature, now, reason) => {
  const found = reasonsFor(HEATING, { temperature }, after(HEATING, "temperature", history), now);
  expect(reason ? found : `(${found})`).toContain(reason || "()");
});

test("both values count while a command is unconfirmed, and its failure frees the older value again", () => {
  const claimed = withValuesClaimed(after(HEATING, "temperature", [[0, 18]]), { temperature: 21 });
  const failed = withValuesFailed(claimed, HEATING, { temperature: 21 }, 10);
  const fitting = (spending) =>
    [15, 18, 21, 24].filter((temperature) => !reasonsFor(HEATING, { temperature }, spending, DAY));
  expect([fitting(claimed), fitting(failed)]).toEqual([
    [18, 21],
    [15, 18, 21],
  ]);
});

/** Requests with the time since the one before, and a step of the clock that falls in between. */
const requests = fc.array(
  fc.record({ gap: fc.nat(40), value: fc.integer({ min: -12, max: 12 }), step: fc.integer({ min: -500, max: 500 }) }),
  { maxLength: 60, size: "max" },
);
const window = fc.integer({ min: 1, max: 150 });

test("the limits agree with a model that forgets nothing and has a perfect clock, and every wait that they name is exact", () => {
  const terms = fc.record({
    count: fc.integer({ min: 1, max: 6 }),
    max: fc.integer({ min: 1, max: 30 }),
    by: fc.integer({ min: 1, max: 14 }),
  });
  const property = fc.property(
    terms,
    fc.tuple(window, window, window),
    requests,
    ({ count, max, by }, windows, asked) => {
      const limits = {
        action: "set(dial)",
        budget: [
          { count, per_sec: windows[0] },
          { sum: "value", max, per_sec: windows[1] },
        ],
        max_change: { arg: "value", by, per_sec: windows[2] },
      };
      const granted = [];

      function modelFailures(value, now) {
        const within = (seconds) => granted.filter(({ at }) => now - at < seconds);
        const total = within(windows[1]).reduce((sum, earlier) => sum + Math.abs(earlier.value), Math.abs(value));
        const inForce = [value, ...granted.slice(-within(windows[2]).length - 1).map((earlier) => earlier.value)];
        return [
          ...(within(windows[0]).length >= count || total > max ? ["budget"] : []),
          ...(Math.max(...inForce) - Math.min(...inForce) > by ? ["max_change"] : []),
        ];
      }

      let [spending, now, error] = [NOTHING_SPENT, 0, 0];
      for (const { gap, value, step } of asked) {
        [now, error] = [now + gap, error + step];
        spending = shiftedBy(spending, step, now + error);
        const { failed } = judgeSpending(limits, { value }, spending, now + error);
        expect(failed.map(({ id }) => id)).toEqual(modelFailures(value, now));

        for (const { id, reason } of failed) {
          const text = /Try again in ([^,]+)/.exec(reason)?.[1].replace("min", "m");
          const wait = text ? parseDuration(text) : DAY;
          expect(modelFailures(value, now + wait - 1)).toContain(id);
          expect(modelFailures(value, now + wait).includes(id)).toBe(!text);
        }
        if (failed.length > 0) continue;
        granted.push({ at: now, value });
        const claimed = withValuesClaimed(withUse(spending, limits, { value }, now + error), { value });
        spending = withValuesKnown(claimed, limits, { value }, now + error);
      }
    },
  );
  fc.assert(property, runs(150));
});

test("a busy action's record stays small, never counts too little, and counts at most a hundredth of a window too long", () => {
  const limits = { action: "on(lamp)", budget: [60, HOUR].map((per_sec) => ({ count: 1e6, per_sec })) };
  let spending = NOTHING_SPENT;
  for (let now = 1; now <= 5000; now++) spending = withUse(spending, limits, {}, now);

  const [minute, hour] = judgeSpending(limits, {}, spending, 5000).evidence.budget.map(({ spent }) => spent);
  expect(spending.uses.length).toBeLessThanOrEqual(202);
  expect(minute).toBe(60);
  expect(hour).toBeGreaterThanOrEqual(HOUR);
  expect(hour).toBeLessThanOrEqual(HOUR * 1.01);
});

const home = devices({
  heating: simulated("climate"),
  dimmer: simulated("light"),
  water: simulated("relay", { pulse_for: "10m" }),
});
const config = loadConfig(JSON.stringify(configWith(home)), "skillguard.yaml");

function issuesIn(action, key) {
  try {
    const policy = `action: ${action}\nlease: required\n${key}\n`;
    return compileSkill({ policy, policy_file: "p.yaml", bind: {} }, config).problems.map(formatIssue).join("\n");
  } catch (error) {
    return error.message;
  }
}

test.each([
  [
    "pulse(water)",
    "budget: [{ sum: second, max: 9, per_sec: 9 }]",
    '3:17  unknown argument "second". Did you mean "seconds"?',
  ],
  ["pulse(water)", "budget: [{ cont: 3, per_sec: 9 }]", 'unknown key "cont". Did you mean "count"?'],
  ["pulse(water)", "budget: [{ count: 3, per_secs: 9 }]", 'unknown key "per_secs". Did you mean "per_sec"?'],
  ["pulse(water)", "budget: [{ sum: seconds, per_sec: 9 }]", "3:10  budget[0] must be like { count: 3"],
  ["pulse(water)", "budget: [{ sum: seconds, max: 9, count: 1, per_sec: 9 }]", "budget[0] must be like"],
  ["pulse(water)", "budget: [{ count: 0, per_sec: 9 }]", "3:19  budget[0].count must be at least 1"],
  ["pulse(water)", "budget: [{ sum: seconds, max: 0.05, per_sec: 9 }]", "3:31  no command can fit this budget"],
  ["pulse(water)", "budget: [{ sum: seconds, max: 60, per_sec: 9 }]", "seconds is 600 by default, which is above max"],
  ["on(dimmer)", "budget: [{ sum: brightness, max: 60, per_sec: 9 }]", "brightness has no default"],
  ["on(water)", "budget: [{ sum: seconds, max: 60, per_sec: 9 }]", "on(water) takes no arguments. To limit how often"],
  ["off(water)", "budget: [{ count: 1, per_sec: 9 }]", "which makes water safe"],
  [
    "set(heating)",
    "max_change: { arg: temprature, by: 3, per_sec: 9 }",
    '3:20  unknown argument "temprature". Did you mean',
  ],
  ["set(heating)", "max_change: { arg: temperature, by: 30, per_sec: 9 }", "this limits nothing"],
  ["set(heating)", "max_change: { arg: temperature, by: 0, per_sec: 9 }", "max_change.by must be above 0"],
])("%s with %s is reported", (action, key, message) => {
  expect(issuesIn(action, key)).toContain(message);
});
