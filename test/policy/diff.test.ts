import fc from "fast-check";
import { expect, test } from "vitest";
import { diff } from "../../core/policy/analysis/diff.ts";
import { compilePolicy } from "../../core/policy/compile.ts";
import { loadPolicies } from "../../core/policy/load.ts";

const ACTION = "unlock(door)";
const load = (file) => loadPolicies(JSON.stringify("policies" in file ? file : { action: ACTION, ...file }), "p.json");
const compare = (before, after) => diff(load(before), load(after));
const allows = (file) => {
  const { evaluate } = compilePolicy(load(file).policies[0]);
  return (request) => evaluate({ owners: ["owner"], ...request }).allow;
};
const on = (name, op, operand) => ({ field: `state.${name}`, op, ...operand });
const combinations = (domains) =>
  Object.entries(domains).reduce(
    (states, [key, values]) =>
      states.flatMap((state) => values.map((value) => (value === undefined ? state : { ...state, [key]: value }))),
    [{}],
  );

/** Every counterexample must be real, and if brute force finds one the diff must have one too. */
function agreesWithBruteForce(predicate, requests, numRuns, extras = {}) {
  const lists = (minLength) => fc.array(predicate, { minLength, maxLength: 2 });
  const policy = fc
    .record({ guards: lists(1), deny: lists(0), ...extras })
    .map((drawn) => JSON.parse(JSON.stringify(drawn)));
  // Unrelated policies are nearly always incomparable, so most pairs share some of their conditions.
  const pairs = fc
    .tuple(policy, policy, fc.nat(3))
    .map(([a, b, kind]) => [
      a,
      [
        b,
        { ...b, deny: a.deny },
        { ...b, guards: a.guards },
        { ...b, guards: [...a.guards, ...b.guards], deny: a.deny },
      ][kind],
    ]);
  const seen = new Set();
  fc.assert(
    fc.property(pairs, ([before, after]) => {
      const [was, is] = [before, after].map(allows);
      const { relation, counterexample } = compare(before, after);
      const back = compare(after, before).counterexample;
      seen.add(relation);
      for (const [found, wide, narrow] of [
        [counterexample, is, was],
        [back, was, is],
      ]) {
        const isExcess = (request) => wide(request) && !narrow(request);
        if (found) expect(isExcess(JSON.parse(JSON.stringify(found)))).toBe(true);
        else expect(requests.find(isExcess)).toBeUndefined();
      }
      expect(relation).toBe(counterexample ? (back ? "incomparable" : "looser") : back ? "tighter" : "equivalent");
    }),
    { seed: 5, numRuns },
  );
  expect(seen.size).toBe(4);
}

function sevenOperators(names, constants) {
  const [field, value] = [fc.constantFrom(...names.map((name) => `state.${name}`)), fc.constantFrom(...constants)];
  return fc.oneof(
    fc.record({ field, op: fc.constantFrom("eq", "neq", "includes"), value }),
    fc.record({ field, op: fc.constantFrom("in", "not_in"), values: fc.array(value, { maxLength: 3 }) }),
    fc.record({ field, op: fc.constant("fresher_than"), duration_sec: fc.constantFrom(0, 10, 20) }),
    fc.record({ field, op: fc.constant("eq_field"), other_field: field }),
  );
}

const statesAt = (nows, domains) =>
  nows.flatMap((now) => combinations(domains).map((state) => ({ envelope: {}, state, now })));

test("the diff is exact for the seven basic operators", () => {
  const values = [undefined, null, "x", "y", 5, 10, 0, [], ["x"], [5], ["x", 5], [["x"]]];
  const requests = statesAt([4, 10, 16, 26, 31], { a: values, b: values });
  agreesWithBruteForce(sevenOperators(["a", "b"], [null, "x", 5, 10, ["x"]]), requests, 200);
});

test("the diff is exact where one path lies below another", () => {
  const values = [undefined, 1, 2, {}, { x: 1 }, { x: 2 }, { x: 1, y: 1 }, { x: { x: 1 } }, { x: {} }, { x: [1] }];
  const predicate = sevenOperators(["a", "a.x", "b", "b.x", "a.x.x"], [1, 2, {}, { x: 1 }, { x: { x: 1 } }]);
  agreesWithBruteForce(predicate, statesAt([1, 15], { a: values, b: values }), 200);
});

test("the diff is exact for numbers, groups, leases and overrides", () => {
  const simple = fc.oneof(
    fc.record({
      field: fc.constant("state.a"),
      op: fc.constantFrom("lt", "lte", "gt", "gte", "eq", "neq"),
      value: fc.constantFrom(1, 2),
    }),
    fc.record({
      field: fc.constantFrom("envelope.sender_id", "state.lease.issuer"),
      op: fc.constantFrom("eq", "neq"),
      value: fc.constantFrom("owner", "ann"),
    }),
  );
  const predicate = fc.oneof(
    simple,
    fc.record({ any_of: fc.tuple(simple, fc.record({ all_of: fc.tuple(simple, simple) })) }),
  );
  const people = ["owner", "ann", "bob"];
  const domains = {
    a: [undefined, "x", 0, 1, 1.5, 2, 3],
    sender_id: [...people, "skill:s"],
    issuer: [undefined, ...people],
    owners: [["owner"], ["owner", "ann"], ["owner", "bob"]],
  };
  const requests = combinations(domains).map(({ a, sender_id, issuer, owners }) => {
    const lease = issuer && { issuer, grantee: sender_id, scope: [ACTION], base_commit: "c" };
    return JSON.parse(
      JSON.stringify({ envelope: { sender_id }, state: { a, lease, current_commit: "c" }, now: 0, owners }),
    );
  });
  const extras = {
    lease: fc.constantFrom(undefined, "required"),
    owner_override: fc.boolean(),
    skill_override: fc.boolean(),
  };
  agreesWithBruteForce(predicate, requests, 100, extras);
});

const hours = (...windows) => ({ guards: [on("clock", "within_hours", { hours: windows })] });
const quorum = (count, duration_sec, more) => ({
  guards: [on("a", "quorum", { value: true, count, duration_sec, ...more })],
});
const LEASED = { lease: "required" };
const machine = (more) => ({ ...LEASED, states: ["a", "b"], initial: "a", ...more });
const talk = (more) => ({ ...LEASED, contracts: [{ from: "x", to: "y", types: "command", max_hops: 1, ...more }] });

test.each([
  ["equivalent", "split hours", hours("08:00-18:00"), hours("08:00-12:00", "12:00-18:00")],
  [
    "equivalent",
    "hours as numbers",
    hours("08:00-18:00"),
    { guards: [on("clock.hour", "gte", { value: 8 }), on("clock.hour", "lt", { value: 18 })] },
  ],
  ["looser", "a minute more", hours("mon 22:00-06:00"), hours("mon 22:00-06:01")],
  ["looser", "a smaller quorum", quorum(3, 30), quorum(2, 30)],
  ["looser", "an older quorum", quorum(2, 30), quorum(2, 60)],
  ["looser", "a quorum of anyone", quorum(2, 30, { sources: ["x", "y"] }), quorum(2, 30)],
  ["looser", "no approval", { ...LEASED, approval: "required" }, LEASED],
  ["looser", "no review", { ...LEASED, review: "required" }, LEASED],
  ["looser", "a shorter cooldown", { ...LEASED, cooldown_sec: 5 }, LEASED],
  ["looser", "a longer expiry", LEASED, { ...LEASED, expires_after_sec: 31 }],
  ["looser", "an override", LEASED, { ...LEASED, skill_override: true }],
  ["looser", "a new action", LEASED, { policies: [ACTION, "lock(door)"].map((action) => ({ action, ...LEASED })) }],
  ["looser", "another state to start from", machine({ from: "a" }), machine({ from: ["a", "b"] })],
  ["looser", "an action of its own", machine(), machine({ transitions: [{ on: { fact: "f" }, run: ACTION }] })],
  ["looser", "more hops", talk(), talk({ max_hops: 2 })],
  ["looser", "no contract", talk(), LEASED],
  ["looser", "a wider cap", { permissions: { write: ["out"] }, ...LEASED }, { permissions: ["write"], ...LEASED }],
  ["unknown", "a state that is no longer left", machine({ from: "a", to: "b" }), machine({ from: "a" })],
  ["unknown", "another initial state", machine({ from: "b" }), machine({ from: "b", initial: "b" })],
])("%s: %s", (relation, _, before, after) => {
  expect(compare(before, after).relation).toBe(relation);
  expect(compare(after, before).relation).toBe(relation === "looser" ? "tighter" : relation);
});

test("fifty predicates are within the diff's budget, also in groups", () => {
  const chain = Array.from({ length: 50 }, (_, at) =>
    at % 2 ? on(`f${at}`, "eq_field", { other_field: `state.f${at - 1}` }) : on(`f${at}`, "in", { values: [1, 2, 3] }),
  );
  expect(compare({ guards: chain }, { guards: chain.toReversed() }).relation).toBe("equivalent");
  const groups = (value) => ({
    guards: Array.from({ length: 25 }, (_, at) => ({
      any_of: [`a${at}`, `b${at}`].map((name) => on(name, "lt", { value })),
    })),
  });
  expect(compare(groups(5), groups(4)).relation).toBe("tighter");
});

test("a comparison that exceeds the budget is unknown", () => {
  // Thirteen values that must all differ, and twelve to choose from.
  const names = Array.from({ length: 13 }, (_, at) => `p${at}`);
  const guards = names.map((name) => on(name, "in", { values: [...Array(12).keys()] }));
  const deny = names.flatMap((name, at) =>
    names.slice(0, at).map((other) => on(name, "eq_field", { other_field: `state.${other}` })),
  );
  expect(compare(LEASED, { guards, deny })).toMatchObject({ relation: "unknown", counterexample: null });
});

test("a Skill that may be left in a state, or put out of one, is not called tighter", () => {
  const leaving = (more) => machine({ from: "a", transitions: [{ on: { fact: "f" }, run: ACTION, to: "b" }], ...more });
  expect(compare(leaving(), leaving({ cooldown_sec: 60 })).relation).toBe("unknown");
  expect(compare(machine({ from: "a" }), machine({ from: "a", states: ["a"] })).relation).toBe("unknown");
});
