import { expect, test } from "vitest";
import { actionsRunBy } from "../../core/policy/groups.ts";
import { UNLOCK } from "../support/config.ts";
import { houseWith, NIGHT, skillIn } from "./house.ts";

const config = houseWith({ groups: { mixed: ["front_door", "lamp"], outer: ["back_door"] } });
const leased = (action, more = {}) => ({ action, lease: "required", ...more });
const AT_HOME = { fact: "presence" };

test("a group's policy is a policy for each member, which needs a lease for that member", () => {
  const inScope = { field: "state.lease.scope", op: "includes", value: "unlock(doors)" };
  const { policies, messages } = skillIn(config, leased("unlock(doors)", { guards: [inScope] }));
  expect(messages).toEqual([]);
  expect(policies.map(({ action, guards }) => [action, guards[0].value])).toEqual([
    [UNLOCK, UNLOCK],
    ["unlock(back_door)", "unlock(back_door)"],
  ]);
});

test("a transition waits for any member, and runs an action on all of them", () => {
  const { transitions, messages } = skillIn(config, {
    policies: [leased("unlock(doors)"), leased("lock(front_door)"), leased("lock(back_door)")],
    transitions: [{ on: { action: "unlock(doors)", outcome: "confirmed" }, run: "lock(doors)" }],
  });
  const locks = ["lock(front_door)", "lock(back_door)"];
  expect(messages).toEqual([]);
  expect(transitions.map((transition) => [transition.on.action, actionsRunBy(transition)])).toEqual([
    [UNLOCK, locks],
    ["unlock(back_door)", locks],
  ]);
});

test("a binding may name a group, and reaches approval.when and a transition's if", () => {
  const seen = { field: "state.seen", op: "eq", value: false };
  const skill = {
    policies: [leased("lock(door)", { approval: { when: [seen] } })],
    transitions: [{ on: { fact: "seen" }, if: [seen], run: "lock(door)" }],
  };
  expect(skillIn(config, skill, { door: "doors", seen: "presence" })).toMatchObject({
    messages: [],
    policies: [{ approval: { when: [{ field: "state.presence" }] } }, { action: "lock(back_door)" }],
    transitions: [{ if: [{ field: "state.presence" }], members: ["lock(front_door)", "lock(back_door)"] }],
  });
});

test("a mistake after a group's policy is named once, on its own line", () => {
  const policy = `policies:
  - { action: lock(doors), lease: required }
  - { action: unlock(doors), guards: [{ field: state.presense, op: eq, value: true }] }`;
  expect(skillIn(config, policy).messages).toEqual([
    'policy.yaml:3:48  unknown fact "presense". Did you mean "presence"?',
  ]);
});

const ifOf = (field) => ({
  ...leased("lock(doors)"),
  transitions: [{ on: AT_HOME, run: "lock(doors)", if: [{ field, op: "eq", value: "porter" }] }],
});

test.each([
  ['unknown device "dors". Did you mean "doors"?', leased("unlock(dors)")],
  ["unlock(mixed) includes unlock(lamp), but lamp is a relay", leased("unlock(mixed)")],
  ["unlock(doors) and unlock(front_door) both give", { policies: [leased("unlock(doors)"), leased(UNLOCK)] }],
  ["unlock(doors) and unlock(outer) both give", { policies: [leased("unlock(doors)"), leased("unlock(outer)")] }],
  [
    "lock(back_door) has no policy",
    { ...leased("lock(front_door)"), transitions: [{ on: AT_HOME, run: "lock(doors)" }] },
  ],
  [
    "lock(back_door) has no policy",
    { ...leased("lock(front_door)"), transitions: [{ on: AT_HOME, run: "lock(back_door)" }] },
  ],
  [
    "doors is a group, and only",
    leased(UNLOCK, { guards: [{ field: "state.devices.doors", op: "eq", value: "locked" }] }),
  ],
  ["4 owners can never approve, because this home has 3", leased(UNLOCK, { approval: { when: [NIGHT], count: 4 } })],
  ["cannot read the lease", leased(UNLOCK, { approval: { when: [{ field: "state.lease.id", op: "eq", value: "" }] } })],
  ["envelope.sender_id belongs to a command", ifOf("envelope.sender_id")],
  ['unknown fact "mode"', ifOf("state.mode")],
])("a policy is refused with: %s", (complaint, policy) => {
  expect(skillIn(config, policy).messages).toEqual([expect.stringContaining(complaint)]);
});

test.each([
  [{ doors: ["front_dor"] }, 'unknown device "front_dor". Did you mean "front_door"?'],
  [{ doors: [] }, "groups.doors must not be empty"],
  [{ doors: ["lamp", "lamp"] }, "doors lists lamp twice"],
  [{ doors: ["porter"] }, "porter is a principal, and a group holds only devices"],
  [{ all: ["doors"] }, "doors is a group, and a group holds only devices"],
  [{ lamp: ["front_door"] }, '"lamp" is already the name of a device'],
  [{ presence: ["lamp"] }, '"presence" is already the name of a fact'],
])("the groups %j are refused", (groups, complaint) => {
  expect(() => houseWith({ groups })).toThrow(complaint);
  expect(() => houseWith({ groups })).toThrow(/^skillguard\.yaml:\d\d:\d+ /);
});
