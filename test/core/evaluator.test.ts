import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compilePolicy } from "../../core/policy/compile.ts";
import { loadPolicies } from "../../core/policy/load.ts";

const ACTION = "unlock(door)";
const compile = (policy) =>
  compilePolicy(loadPolicies(JSON.stringify({ action: ACTION, ...policy }), "policy.json").policies[0]);

/** The manual's rules for policies, written out as plainly as possible. It shares no code with the evaluator. */
function reference(policy, request) {
  const isRecord = (node) => typeof node === "object" && node !== null && !Array.isArray(node);
  const at = (path) =>
    path
      .split(".")
      .reduce((node, key) => (isRecord(node) && Object.keys(node).includes(key) ? node[key] : undefined), request);

  function holds({ field, op, value, values, duration_sec, other_field }) {
    const found = at(field);
    if (found === undefined) return false;
    const same = (other) => isDeepStrictEqual(found, other);
    const isNumber = typeof found === "number";
    if (op === "eq") return same(value);
    if (op === "neq") return !same(value);
    if (op === "in") return values.some(same);
    if (op === "not_in") return !values.some(same);
    if (op === "includes") return Array.isArray(found) && found.some((item) => isDeepStrictEqual(item, value));
    if (op === "eq_field") return same(at(other_field));
    if (op === "fresher_than") return isNumber && found <= request.now && request.now - found < duration_sec;
    return isNumber && { lt: found < value, lte: found <= value, gt: found > value, gte: found >= value }[op];
  }

  const leaseHolds = [
    { field: "state.lease.issuer", op: "in", values: request.owners },
    { field: "state.lease.grantee", op: "eq_field", other_field: "envelope.sender_id" },
    { field: "state.lease.scope", op: "includes", value: ACTION },
    { field: "state.lease.base_commit", op: "eq_field", other_field: "state.current_commit" },
  ].every(holds);

  const guards = policy.guards.filter((guard) => !holds(guard)).map(({ id }) => id);
  if (policy.lease && !leaseHolds) guards.push("lease");
  const denies = policy.deny.filter(holds).map(({ id }) => id);
  return policy.owner_override && request.owners.includes(request.envelope.sender_id) ? denies : [...guards, ...denies];
}

// Few names and few values, so that paths often exist and comparisons often come out equal.
const number = fc.constantFrom(0, 1, 70, 70.5, 100, 101);
const scalar = fc.oneof(number, fc.constantFrom(null, true, false, "", "1", "a"));
const value = fc.oneof(
  { arbitrary: scalar, weight: 4 },
  { arbitrary: fc.array(scalar, { maxLength: 2 }), weight: 1 },
  { arbitrary: fc.dictionary(fc.constantFrom("x", "y"), scalar), weight: 1 },
);
const field = fc.constantFrom(
  ...["a", "b", "a.x", "a.length", "a.0", "constructor", "lease.grantee"].map((path) => `state.${path}`),
  "envelope.sender_id",
);
const predicate = fc.oneof(
  fc.record({ field, op: fc.constantFrom("eq", "neq", "includes"), value }),
  fc.record({ field, op: fc.constantFrom("in", "not_in"), values: fc.array(value, { maxLength: 3 }) }),
  fc.record({ field, op: fc.constant("fresher_than"), duration_sec: fc.constantFrom(0, 30, 100) }),
  fc.record({ field, op: fc.constant("eq_field"), other_field: field }),
  fc.record({ field, op: fc.constantFrom("lt", "lte", "gt", "gte"), value: number }),
);
const predicates = (prefix, minLength) =>
  fc.array(predicate, { minLength, maxLength: 3 }).map((list) => list.map((one, n) => ({ id: prefix + n, ...one })));
const policies = fc.record({
  guards: predicates("G", 1),
  deny: predicates("D", 0),
  lease: fc.constantFrom(undefined, "required"),
  owner_override: fc.boolean(),
});

const mostly = (usual, ...others) => fc.constantFrom(usual, usual, usual, usual, ...others);
const lease = fc.record({
  issuer: mostly("owner", "porter", undefined),
  grantee: mostly("porter", "butler", undefined),
  scope: mostly([ACTION], [], ACTION, undefined),
  base_commit: mostly("c1", "c0", undefined),
});
const requests = fc
  .record({
    envelope: fc.record({ sender_id: mostly("porter", "owner") }),
    state: fc.record({ a: value, b: value, lease, current_commit: mostly("c1", undefined) }, { requiredKeys: [] }),
  })
  .map((request) => JSON.parse(JSON.stringify({ ...request, now: 100, owners: ["owner"] })));

test("the compiled evaluator agrees with a plain reference on random policies and states", () => {
  const seen = { true: 0, false: 0 };
  const agrees = (drawn, cases) => {
    const policy = JSON.parse(JSON.stringify(drawn));
    const { evaluate } = compile(policy);
    for (const request of cases) {
      const { allow, failed } = evaluate(request);
      const expected = reference(policy, request);
      expect({ allow, ids: failed.map(({ id }) => id) }).toEqual({ allow: expected.length === 0, ids: expected });
      seen[allow]++;
    }
  };
  const cases = fc.array(requests, { minLength: 20, maxLength: 20 });
  fc.assert(fc.property(policies, cases, agrees), { seed: 20260101, numRuns: 600 });
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(500);
});

const resultOf = (policy, state) => compile(policy).evaluate({ envelope: {}, state, now: 100, owners: [] });

test.each([
  [{ op: "eq", value: 1 }, "1", false],
  [{ op: "eq", value: false }, 0, false],
  [{ op: "eq", value: null }, null, true],
  [{ op: "eq", value: { x: [1], y: 2 } }, { y: 2, x: [1] }, true],
  [{ op: "neq", value: 1 }, undefined, false],
  [{ op: "not_in", values: [1] }, undefined, false],
  [{ op: "includes", value: "a" }, "abc", false],
  [{ op: "fresher_than", duration_sec: 30 }, 100, true],
  [{ op: "fresher_than", duration_sec: 30 }, 70, false],
  [{ op: "fresher_than", duration_sec: 30 }, 100.5, false],
  [{ op: "eq_field", other_field: "state.absent" }, undefined, false],
  [{ op: "lt", value: 5 }, "4", false],
])("the guard %j on %j holds: %s", (guard, a, holds) => {
  expect(resultOf({ guards: [{ field: "state.a", ...guard }] }, { a }).allow).toBe(holds);
});

test("an id defaults to the field, with a suffix where it repeats", () => {
  const above = (value) => ({ field: "state.a", op: "gt", value });
  expect(resultOf({ guards: [above(5), above(6)], deny: [above(0)] }, { a: 1 }).failed).toEqual([
    { id: "state.a", reason: "a is 1; it must be above 5" },
    { id: "state.a#2", reason: "a is 1; it must be above 6" },
    { id: "state.a#3", reason: "a is 1, which forbids this action" },
  ]);
});
