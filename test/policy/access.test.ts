import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../core/authorization/decide.ts";
import { describeActions } from "../../core/base/action-words.ts";
import { loadConfig } from "../../core/config/load.ts";
import { accessOf } from "../../core/policy/access/index.ts";
import { routinesOf } from "../../core/policy/access/routines.ts";
import { isHiddenFrom } from "../../core/visibility/sight.ts";
import { ANYONE, AWAY, houseWith, NIGHT, skillIn, VACATION, worldOf } from "../core/house.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { ROOT } from "../support/files.ts";

const accessIn = (config, skills, agent) =>
  accessOf(agent, { config, skills, isHiddenFrom: (id, device) => isHiddenFrom(id, device, config) });
const under = (policy, agent = "porter", config = houseWith()) =>
  accessIn(config, [{ name: "test", ...skillIn(config, policy) }], agent);
const inWords = (abilities) => abilities.flatMap(({ what, terms }) => [...what, ...terms.map(({ text }) => text)]);
const sender = (op, value) => ({ field: "envelope.sender_id", op, value });
const origin = (op, value) => ({ field: "envelope.origin_id", op, value });
const LEASED = { field: "state.lease.scope", op: "includes", value: UNLOCK };

const read = (path) => readFileSync(join(ROOT, "examples/house", path), "utf8");
const example = loadConfig(read("skillguard.yaml"), "skillguard.yaml");
const exampleSkills = ["alarm", "comfort", "doors", "garage", "heating", "watering"].map((name) => ({
  name,
  ...skillIn(example, read(`skills/${name}/policy.yaml`)),
}));

const NIGHT_RULE = "An owner must approve if the time is 22:00–06:00";

test.each([
  [
    "cleaner",
    UNLOCK,
    [
      "Unlock Front door",
      "Only if it acts for alex or sam, or the time is Tue 09:00–12:00",
      "Only if Alarm is OFF",
      NIGHT_RULE,
    ],
  ],
  ["dog_walker", UNLOCK, ["Unlock Front door", "Only if Alarm is OFF", NIGHT_RULE]],
  ["butler", "disarm(alarm)", ["Disarm Alarm", "2 different owners must approve each time"]],
  [
    "butler",
    "open(garage)",
    [
      "Open Garage door",
      "Only if “A resident is near” reads Yes",
      "Only if “A resident is near” was reported in the last 5 min",
      NIGHT_RULE,
    ],
  ],
  [
    "gardener",
    "pulse(water)",
    ["Pulse Garden water", "Only if “Leak” reads No", "At most 30 min in any 24 h, shared by all agents"],
  ],
  [
    "heating_agent",
    "set(heating)",
    [
      "Set Heating",
      "Only if the temperature asked for is at least 16 °C",
      "Only if the temperature asked for is at most 23 °C",
      "A change in temperature of at most 3 °C in any 1 h, shared by all agents",
    ],
  ],
])("in the example house, a lease of %s for %s is put in words", (agent, action, words) => {
  const access = accessIn(example, exampleSkills, agent);
  expect([inWords(access.underLease([action]).abilities), access.withoutLease]).toEqual([words, []]);
});

test("an author's words stand beside the gateway's, and never in their place", () => {
  const config = houseWith({ rules: [{ id: "away", actions: ["unlock(doors)"], deny: [VACATION] }] });
  const [{ terms }] = under(
    { action: UNLOCK, guards: [{ ...AWAY, say: "Only while you are home." }] },
    "porter",
    config,
  ).withoutLease;
  expect(terms).toEqual([
    { kind: "guard", text: "Only if “Presence” reads No", say: "Only while you are home." },
    { kind: "deny", text: "Never if “Deny mode” is vacation", rule: "away" },
  ]);
});

test("a Skill that needs no lease is listed for each agent that it lets in, and for no other", () => {
  const policy = { action: "unlock(doors)", guards: [sender("eq", "porter"), NIGHT], cooldown_sec: 60 };
  expect(inWords(under(policy).withoutLease)).toEqual([
    "Unlock Doors (Front door and Back door)",
    "Only if the time is 22:00–06:00",
    "At most once every 1 min, for each of these actions",
  ]);
  expect(under(policy, "butler").withoutLease).toEqual([]);
  expect(under(policy, "butler").underLease([UNLOCK, "on(lamp)"]).blocked).toEqual([
    "“Unlock Front door” stays blocked, because its policy or its device never lets butler do this",
    "“Turn on Lamp” stays blocked, because no working Skill has a policy for it",
  ]);
});

test("a lease that is only one alternative leaves the other alternative open to all", () => {
  const access = under({ action: UNLOCK, guards: [{ any_of: [LEASED, AWAY] }] });
  expect(inWords(access.withoutLease)).toEqual(["Unlock Front door", "Only if “Presence” reads No"]);
  expect(inWords(access.underLease([UNLOCK]).abilities)).toEqual(["Unlock Front door"]);
});

test("a device that an agent does not see needs a lease, whatever its policy says", () => {
  const config = houseWith({ principals: { butler: { role: "agent", sees: ["back_door"] } } });
  const access = under({ action: "unlock(doors)", guards: [ANYONE] }, "butler", config);
  expect(inWords(access.withoutLease)).toEqual(["Unlock Back door"]);
  expect(inWords(access.underLease([UNLOCK]).abilities)).toEqual(["Unlock Front door"]);
});

test("what an agent can get done through a peer, a fact or a Skill is listed too", () => {
  const config = houseWith({ facts: { presence: { sources: ["porter"] } } });
  const transitions = [{ on: { fact: "presence", value: true }, run: UNLOCK }];
  const policy = { action: UNLOCK, lease: "required", skill_override: true, transitions };
  expect(under(policy, "porter", config).indirectly([])).toEqual([
    "Ask butler to act for it",
    "Report “Presence”, and policies believe it",
    "Set off the Skill test, which can then: Unlock Front door",
  ]);
  expect(under(policy, "butler", config).indirectly([])).toEqual([]);
  expect(exampleSkills.flatMap((skill) => routinesOf(skill, example))).toEqual([
    "At 23:00, if “Garage door shut” reads No: Close Garage door",
  ]);
});

test("a group is named only if all of its members are meant, and no two devices get one name", () => {
  const lights = example.groups.get("lights");
  const both = ["on", "off"].flatMap((verb) => lights.map((light) => `${verb}(${light})`));
  expect(describeActions(both, example)).toBe("Turn on and turn off Lights (all 6)");
  expect(describeActions([both[1], both[0], UNLOCK], example)).toBe(
    "Turn on Hall light and Kitchen light; Unlock Front door",
  );
  const lamp = (room) => simulated("light", { label: "Lamp", room });
  const config = houseWith(devices({ a: lamp("Hall"), b: lamp("Loft"), c: lamp("Loft") }));
  expect(describeActions(["on(a)", "on(b)"], config)).toBe("Turn on Lamp (Hall) and Lamp (b)");
});

test("whatever the gateway allows an agent is listed for that agent", () => {
  const config = houseWith();
  const names = fc.constantFrom("porter", "butler", "owner");
  const ops = fc.constantFrom("eq", "neq");
  const predicate = fc.oneof(
    fc.tuple(ops, names).map(([op, name]) => sender(op, name)),
    fc.tuple(ops, names).map(([op, name]) => origin(op, name)),
    fc.tuple(ops, names).map(([op, value]) => ({ field: "state.lease.issuer", op, value })),
    fc.constantFrom(LEASED, { ...LEASED, value: "lock(front_door)" }, ANYONE, NIGHT, VACATION),
    fc.constant({ field: "envelope.origin_id", op: "eq_field", other_field: "envelope.sender_id" }),
  );
  const some = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength });
  const branch = some(predicate, 1, 2).map((all_of) => ({ all_of }));
  const condition = fc.oneof(predicate, fc.record({ any_of: some(branch, 1, 3) }));
  const policies = fc.record({ guards: some(condition, 1, 2), deny: some(condition, 0, 1) });
  const chains = [
    ["porter", "porter"],
    ["porter", "owner"],
    ["butler", "butler"],
    ["butler", "porter"],
  ];
  const scope = [UNLOCK, "lock(front_door)"];
  let allowed = 0;

  fc.assert(
    fc.property(policies, (policy) => {
      const skill = { name: "test", ...skillIn(config, { action: UNLOCK, ...policy }) };
      for (const [agent, begun] of chains)
        for (const issuer of [undefined, "owner", "sam"]) {
          const lease = { id: "l", issuer, grantee: agent, scope, base_commit: "c", expires_at: Infinity };
          const world = worldOf(config, skill, { commit: "c", leasesOf: () => (issuer ? [lease] : []) });
          if (decide({ sender: agent, origin: begun, action: UNLOCK, args: {} }, world).failed.length > 0) continue;
          const { withoutLease, underLease } = accessIn(config, [skill], agent);
          expect([...withoutLease, ...(issuer ? underLease(scope).abilities : [])]).not.toEqual([]);
          allowed++;
        }
    }),
    { seed: 15, numRuns: 80 },
  );
  expect(allowed).toBeGreaterThan(100);
});
