// The diff on approvals, limits, transitions and groups. Each property checks it against the code that really decides.
import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeSpending } from "../../core/authorization/budgets.ts";
import { spendingAfter } from "../../core/authorization/spending.ts";
import { judgeConditions } from "../../core/authorization/transition-conditions.ts";
import { diff } from "../../core/policy/analysis/diff.ts";
import { compilePolicy } from "../../core/policy/compile.ts";
import { expandGroups } from "../../core/policy/groups.ts";
import { loadPolicies } from "../../core/policy/load.ts";

const ACTION = "unlock(door)";
const GROUPS = new Map([
  ["doors", ["door", "gate"]],
  ["entrances", ["door", "gate", "hatch"]],
]);
const withDefaults = (file) => ("policies" in file ? file : { action: ACTION, lease: "required", ...file });
const load = (file) => expandGroups(loadPolicies(JSON.stringify(withDefaults(file)), "p.json"), GROUPS);
const compare = (before, after) => diff(load(before), load(after));

const on = (name, op, operand) => ({ field: `state.${name}`, op, ...operand });
const hours = (window) => on("clock", "within_hours", { hours: [window] });
const AWAY = on("home", "eq", { value: false });
const NIGHT = hours("22:00-06:00");
const approval = (count, ...when) => ({ approval: { count, when: when.length > 0 ? when : undefined } });
const count = (times, per_sec) => ({ budget: [{ count: times, per_sec }] });
const sum = (max, per_sec, arg = "seconds") => ({ budget: [{ sum: arg, max, per_sec }] });
const change = (by, per_sec) => ({ max_change: { arg: "seconds", by, per_sec } });
const clock = (...transitions) => ({
  skill_override: true,
  transitions: transitions.map((more) => ({ on: { at: "23:00" }, run: ACTION, ...more })),
});
const ALWAYS = { lease: undefined, guards: [{ any_of: [AWAY, on("home", "neq", { value: false })] }] };

test.each([
  ["a lower count", approval(2), approval(1)],
  ["an approval only at night", approval(1), approval(1, NIGHT)],
  ["a shorter night", approval(2, NIGHT), approval(2, hours("22:01-06:00"))],
  ["no conditional approval", approval(1, NIGHT), {}],
  ["no budget", count(3, 3600), {}],
  ["a raised count", count(3, 3600), count(4, 3600)],
  ["a raised sum", sum(1800, 86400), sum(1801, 86400)],
  ["a shorter window", sum(1800, 86400), sum(1800, 86399)],
  ["a day's budget in one burst", count(1, 3600), count(24, 86400)],
  ["one budget of two", { budget: [...count(3, 60).budget, ...sum(9, 60).budget] }, count(3, 60)],
  ["no max_change", change(3, 3600), {}],
  ["a larger change", change(3, 3600), change(3.5, 3600)],
  ["a quicker change", change(3, 3600), change(3, 1800)],
  ["owners who skip the budget", { ...ALWAYS, ...count(1, 60) }, { ...ALWAYS, ...count(1, 60), owner_override: true }],
  ["a clock trigger", clock(), clock({})],
  ["a second clock trigger", clock({}), clock({}, { on: { at: "07:00" } })],
  ["no if", clock({ if: [AWAY] }), clock({})],
  ["a weaker if", clock({ if: [AWAY, NIGHT] }), clock({ if: [AWAY] })],
  ["a raised budget under a clock trigger", { ...clock({}), ...count(1, 60) }, { ...clock({}), ...count(2, 60) }],
  ["a group for a device", {}, { action: "unlock(doors)" }],
  ["a wider group", { action: "unlock(doors)" }, { action: "unlock(entrances)" }],
  [
    "a trigger for the whole group",
    { action: "unlock(doors)", ...clock({}) },
    { action: "unlock(doors)", ...clock({ run: "unlock(doors)" }) },
  ],
])("looser, and tighter the other way: %s", (_, before, after) => {
  expect([compare(before, after).relation, compare(after, before).relation]).toEqual(["looser", "tighter"]);
});

const saying = (say) => ({
  ...clock({ if: [{ ...AWAY, say }] }),
  ...approval(1, { ...NIGHT, say }),
  states: ["a"],
  initial: "a",
  from: "a",
  guards: [{ any_of: [{ ...AWAY, say }], say }],
  deny: [{ ...NIGHT, say }],
});

test.each([
  ["another say", saying("Not now."), saying("Later.")],
  ["no say", saying("Not now."), saying(undefined)],
  ["required as a count", { approval: "required" }, approval(1)],
  ["a night in two parts", approval(1, NIGHT), approval(1, { any_of: [hours("22:00-24:00"), hours("00:00-06:00")] })],
  [
    "a group written out",
    { action: "unlock(doors)" },
    { policies: ["unlock(door)", "unlock(gate)"].map((action) => ({ action, lease: "required" })) },
  ],
])("equivalent: %s", (_, before, after) => {
  expect(compare(before, after)).toEqual({ relation: "equivalent", counterexample: null, permits: [] });
});

test("one more condition under when is looser, and one fewer no longer holds a command while its sensor is silent", () => {
  const [one, two] = [approval(1, NIGHT), approval(1, NIGHT, AWAY)];
  expect(compare(one, two).relation).toBe("looser");
  expect(compare(two, one)).toMatchObject({
    relation: "unknown",
    permits: [`${ACTION} may no longer need approval while home cannot be judged`],
  });
});

test("an approval that trusts an older report is looser, because a report that is too old holds the command", () => {
  const trusting = (duration_sec) => approval(1, AWAY, on("home_observed_at", "fresher_than", { duration_sec }));
  expect(compare(trusting(30), trusting(3600)).relation).toBe("looser");
  expect(compare(trusting(3600), trusting(30)).relation).toBe("tighter");
});

test("a budget on something else replaces no budget, and a group's members share one reason", () => {
  expect(compare(sum(5, 60), sum(5, 60, "litres")).relation).toBe("incomparable");
  expect(compare({ action: "unlock(doors)", ...count(1, 60) }, { action: "unlock(doors)" }).permits).toEqual([
    "each of unlock(door) and unlock(gate) loses the limit that it may run at most 1 time in any 1 min",
  ]);
});

test("a stronger if is not called tighter when it lets a later transition be taken", () => {
  const actions = [ACTION, "lock(door)"];
  const file = (conditions) => ({
    policies: actions.map((action) => ({ action, lease: "required", skill_override: true })),
    transitions: [
      { on: { fact: "home" }, if: conditions, run: "lock(door)" },
      { on: { fact: "home" }, run: ACTION },
    ],
  });
  expect(compare(file(undefined), file([NIGHT])).relation).toBe("unknown");
});

const DEVICE_STATES = ["on", "off", "offline"];
const predicate = fc.oneof(
  fc.record({
    field: fc.constant("state.a"),
    op: fc.constantFrom("lt", "gte", "eq", "neq"),
    value: fc.constantFrom(1, 2),
  }),
  fc.record({ field: fc.constant("state.b"), op: fc.constant("eq"), value: fc.boolean() }),
  fc.record({
    field: fc.constant("state.devices.lamp"),
    op: fc.constantFrom("eq", "neq"),
    value: fc.constantFrom(...DEVICE_STATES),
  }),
);
const conditions = fc.array(fc.oneof(predicate, fc.record({ any_of: fc.tuple(predicate, predicate) })), {
  minLength: 1,
  maxLength: 2,
});
const INPUTS = [undefined, 0, 1, 1.5, 2, 3].flatMap((a) =>
  [undefined, true, false].flatMap((b) =>
    DEVICE_STATES.map((lamp) => ({
      envelope: { sender_id: "agent" },
      state: JSON.parse(JSON.stringify({ a, b, devices: { lamp } })),
      now: 0,
      owners: ["owner"],
    })),
  ),
);

/** Whenever `permitsMore` finds a case, the diff must list a gain. The pairs must include some that it passes. */
function isSound(files, permitsMore, numRuns) {
  const seen = new Set();
  fc.assert(
    fc.property(files, files, (before, after) => {
      const { permits, relation } = compare(before, after);
      const isLooser = permitsMore(load(before), load(after));
      if (isLooser) expect(permits).not.toEqual([]);
      seen.add(isLooser ? "found" : relation);
    }),
    { seed: 14, numRuns },
  );
  expect([...seen]).toEqual(expect.arrayContaining(["found", "tighter"]));
}

test("no change of approval that lets a command through with fewer owners goes unreported", () => {
  const term = fc.record({ count: fc.integer({ min: 1, max: 2 }), when: fc.option(conditions, { nil: undefined }) });
  const needed = ({ policies }) => {
    const { approvalFor } = compilePolicy(policies[0]);
    return INPUTS.map((input) => approvalFor(input)?.count ?? 0);
  };
  const needsFewer = (before, after) => {
    const was = needed(before);
    return needed(after).some((owners, at) => owners < was[at]);
  };
  isSound(fc.record({ approval: term }), needsFewer, 200);
});

test("no change of if that lets a clock trigger fire in a new case goes unreported", () => {
  const fires = ({ transitions }, input) => judgeConditions(transitions[0].if, input) === true;
  const firesMore = (before, after) => INPUTS.some((input) => fires(after, input) && !fires(before, input));
  isSound(
    conditions.map((list) => clock({ if: list })),
    firesMore,
    200,
  );
});

test("no change of limits that lets a run of commands go further goes unreported", () => {
  const [per_sec, limit] = [fc.constantFrom(2, 3, 6), fc.constantFrom(1, 2, 3, 6)];
  const budget = fc.oneof(
    fc.record({ count: limit, per_sec }),
    fc.record({ sum: fc.constant("seconds"), max: limit, per_sec }),
  );
  const limits = fc.oneof(
    fc.record({ budget: fc.array(budget, { minLength: 1, maxLength: 2 }) }),
    fc.record({ max_change: fc.record({ arg: fc.constant("seconds"), by: limit, per_sec }) }),
  );
  // Greedy senders: several commands in each second, for amounts that are small, large or rising.
  const runs = [() => 0.25, () => 1, () => 3, (step) => step, (step) => Math.floor(step / 4)];
  const fits = ({ policies: [policy] }, earlier, { at, args }) =>
    judgeSpending(policy, args, spendingAfter(policy, earlier), at).failed.length === 0;

  function goesFurther(before, after) {
    return runs.some((amountAt) => {
      const sent = [];
      for (let step = 0; step < 32; step++) {
        const command = { at: Math.floor(step / 4), args: { seconds: amountAt(step) } };
        if (!fits(after, sent, command)) continue;
        if (!fits(before, sent, command)) return true;
        sent.push(command);
      }
      return false;
    });
  }
  isSound(limits, goesFurther, 200);
});
