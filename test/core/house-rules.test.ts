import { describe, expect, test } from "vitest";
import { policyInput } from "../../core/authorization/evaluate.ts";
import { digestOf } from "../../core/base/digest.ts";
import { loadPolicies } from "../../core/policy/load.ts";
import { UNLOCK } from "../support/config.ts";
import { ANYONE, AWAY, deciderFor, houseWith, NIGHT, skillIn, VACATION } from "./house.ts";

const rule = (terms, id = "night") => ({ id, actions: ["unlock(doors)"], ...terms });
const OVERRIDES = { owner_override: true, skill_override: true };
const MIDNIGHT = "2027-01-05T00:00Z";
const ON_VACATION = { facts: { deny_mode: { value: "vacation" } } };
const idsOf = ({ failed }) => failed.map(({ id }) => id);

describe("a house-wide deny", () => {
  const decide = deciderFor(OVERRIDES, [rule({ deny: [NIGHT, { ...VACATION, say: "We are away." }] }, "closed")]);

  test.each(["porter", "owner", "skill:doors"])("blocks %s, whatever the overrides", (sender) => {
    expect(decide({ sender }).failed).toEqual([]);
    expect(idsOf(decide({ sender, at: MIDNIGHT, action: "unlock(back_door)" }))).toEqual(["closed"]);
  });

  test("names its rule, after the owner's words", () => {
    const reason = 'We are away. (deny_mode is "vacation", so the house-wide rule closed forbids this action)';
    expect(decide(ON_VACATION).failed).toEqual([{ id: "closed", reason, say: "We are away." }]);
  });

  test("is not lifted by losing the clock, a value or a device", () => {
    expect(idsOf(decide({ clockSynchronised: false }))).toEqual(["clock"]);
    expect(idsOf(decide({ facts: { deny_mode: undefined } }))).toEqual(["fact"]);
    const airlock = rule({ deny: [{ field: "state.devices.back_door", op: "eq", value: "unlocked" }] }, "airlock");
    const lost = { deviceState: () => "offline", staleDeviceState: () => "unlocked" };
    expect(idsOf(deciderFor({}, [airlock])(lost))).toEqual(["airlock"]);
  });
});

describe("approval.when", () => {
  const FRESH = { field: "state.presence_observed_at", op: "fresher_than", duration_sec: 60 };
  const UNLOCKED = { field: "state.devices.back_door", op: "eq", value: "unlocked" };
  const QUORUM = { field: "state.presence", op: "quorum", value: false, count: 1, duration_sec: 60 };
  const NOON = Date.parse("2027-01-05T12:00Z") / 1000;
  const seenAt = (observed_at) => ({ facts: { presence: { value: true, observed_at } } });

  test.each([
    ["all its conditions hold", [NIGHT, VACATION], { ...ON_VACATION, at: MIDNIGHT }, "the time is tue 00:00 and"],
    ["the clock has not synchronised", [NIGHT], { clockSynchronised: false }, "the time is not known"],
    ["a value is missing, though another is false", [NIGHT, AWAY], { facts: { presence: undefined } }, "not known"],
    ["a sensor is unheard", [AWAY], { facts: { presence: { value: true, unheard: true } } }, "cannot be heard"],
    ["a value is too old", [AWAY, FRESH], seenAt(NOON - 60), "presence has no fresh report"],
    ["a value has no age", [FRESH], {}, "the time of presence is not known"],
    ["a value is dated in the future", [FRESH], seenAt(NOON + 5), "in the future"],
    ["a device is offline", [UNLOCKED], { deviceState: () => "offline" }, "back_door is offline"],
    ["a device is moving", [UNLOCKED], { deviceState: () => "moving" }, "back_door is moving"],
    ["a quorum has no reports", [QUORUM], {}, "too few sources"],
    ["an argument is left out", [{ field: "envelope.payload.args.x", op: "gt", value: 1 }], {}, "the argument x"],
  ])("holds a command when %s", (_, when, world, reason) => {
    const { failed, approval } = deciderFor({ approval: { when } })(world);
    expect(failed).toEqual([]);
    expect(approval).toMatchObject({ count: 1, reason: expect.stringContaining(reason) });
  });

  test.each([
    ["one condition is false", [NIGHT, VACATION], ON_VACATION],
    ["a fresh value is false", [AWAY, FRESH], seenAt(NOON - 59)],
    ["an age limit by itself is false", [FRESH], seenAt(NOON - 60)],
    ["a device is in another state", [UNLOCKED], {}],
    ["a quorum's sources disagree", [QUORUM], { reports: () => ({ phone: { value: true, observed_at: NOON } }) }],
  ])("lets a command through when %s", (_, when, world) => {
    expect(deciderFor({ approval: { when } })(world)).toMatchObject({ failed: [], approval: undefined });
  });

  test("follows the home's clock into summer time and out of it", () => {
    const decide = deciderFor({}, [rule({ approval: { when: [NIGHT] } })]);
    const times = ["03-27T05:30", "03-28T05:30", "10-30T21:30", "10-31T21:30"];
    const held = times.map((time) => decide({ at: `2027-${time}Z` }).approval !== undefined);
    expect(held).toEqual([true, false, true, false]);
  });
});

describe("several approvals", () => {
  const rules = [rule({ approval: { when: [NIGHT], count: 2 } }), rule({ approval: "required" }, "always")];
  const decide = deciderFor({ ...OVERRIDES, approval: { when: [VACATION], count: 3 } }, rules);

  test("combine to the strictest that applies", () => {
    const counts = [{}, { at: MIDNIGHT }, ON_VACATION].map((world) => decide(world).approval.count);
    expect(counts).toEqual([1, 2, 3]);
  });

  test("an override skips the policy's own, and no house-wide one", () => {
    expect(decide({ ...ON_VACATION, sender: "skill:doors" }).approval).toMatchObject({ count: 1, given: [] });
  });

  test("an overriding owner's own command is one approval, and never two", () => {
    expect(decide({ ...ON_VACATION, sender: "sam" }).approval).toBeUndefined();
    expect(decide({ at: MIDNIGHT, sender: "sam" }).approval).toMatchObject({ count: 2, given: ["sam"] });
    expect(deciderFor({}, rules)({ sender: "sam" }).approval).toMatchObject({ count: 1, given: [] });
  });
});

test("the evidence has the groups and rules of the day, and is enough to decide again", () => {
  const rules = [rule({ approval: { when: [AWAY], count: 2 } }), rule({ deny: [VACATION] }, "closed")];
  const { evidence, approval } = deciderFor({}, rules)({ facts: { presence: { value: true, unheard: true } } });
  const stored = JSON.parse(JSON.stringify(evidence));
  expect(stored).toMatchObject({ groups: ["doors"], rules: [{ id: "night", approvals: 2 }, { id: "closed" }] });

  const [policy] = skillIn(houseWith({ rules }), { action: UNLOCK, guards: [ANYONE] }).policies;
  const command = { sender: "porter", origin: "porter", action: UNLOCK, args: {} };
  expect(policy.approvalFor(policyInput(command, stored))).toEqual(approval);
});

test("a policy keeps its digest under house-wide rules", () => {
  const text = JSON.stringify({ action: UNLOCK, lease: "required", approval: "required" });
  const [{ digest }] = skillIn(houseWith({ rules: [rule({ deny: [VACATION] })] }), text).policies;
  expect(digest).toBe(digestOf(loadPolicies(text, "policy.yaml").policies[0]));
});

describe("say", () => {
  const COOL = { field: "state.heat", op: "lt", value: 18, say: "It is warm enough." };

  test("leads a guard's reason, whose numbers have their unit", () => {
    const reason = "It is warm enough. (heat is 20 °C; it must be below 18 °C)";
    expect(deciderFor({ guards: [COOL] })().failed).toEqual([{ id: "state.heat", reason, say: COOL.say }]);
  });

  test("of alternatives is their own, or else that of each predicate that failed", () => {
    const any_of = [COOL, { ...AWAY, say: "Somebody is in." }];
    const { failed } = deciderFor({ guards: [{ any_of }, { any_of, say: "Not now." }] })();
    expect(failed.map(({ say }) => say)).toEqual(["It is warm enough. Somebody is in.", "Not now."]);
  });

  test("cannot start a line of its own", () => {
    expect(() => deciderFor({ guards: [{ ...COOL, say: "No.\nallowed" }] })).toThrow("say must be one line");
  });
});

test.each([
  ["rules[0] needs approval, deny or both", [rule({})]],
  ['another rule has the id "night"', [rule({ deny: [NIGHT] }), rule({ deny: [VACATION] })]],
  ['unknown key "aproval". Did you mean "approval"?', [rule({ aproval: "required" })]],
  ['unknown key "wen". Did you mean "when"?', [rule({ approval: { wen: [NIGHT] } })]],
  ["must be the word required, or like { count: 2 } or { when: [...] }, not {}", [rule({ approval: {} })]],
  ['must be the word required, or like { count: 2 } or { when: [...] }, not "always"', [rule({ approval: "always" })]],
  ["count must be at least 1", [rule({ approval: { count: 0 } })]],
  ['unknown device "dors". Did you mean "doors"?', [rule({ deny: [NIGHT], actions: ["unlock(dors)"] })]],
  ["open(doors) includes open(front_door), but", [rule({ deny: [NIGHT], actions: ["open(doors)"] })]],
  ["4 owners can never approve", [rule({ approval: { count: 4 } })]],
  ["Give presence an initial value", [rule({ deny: [AWAY] })]],
  ["belongs to no Skill", [rule({ deny: [{ field: "state.skill", op: "eq", value: "armed" }] })]],
  ['Did you mean "porter"?', [rule({ deny: [{ field: "envelope.sender_id", op: "eq", value: "portr" }] })]],
  ["can never be true", [rule({ deny: [{ field: "state.clock.hour", op: "gt", value: 25 }] })]],
  ["put them under any_of", [rule({ approval: { when: [NIGHT, { ...NIGHT, hours: ["09:00-17:00"] }] } })]],
])("a rule is refused with its line: %s", (complaint, rules) => {
  expect(() => houseWith({ rules })).toThrow(complaint);
  expect(() => houseWith({ rules })).toThrow(/^skillguard\.yaml:\d\d:\d+ /);
});
