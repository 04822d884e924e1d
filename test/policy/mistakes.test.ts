// The mistakes that people make in their first policies. Each is refused with what to write instead.
import { expect, test } from "vitest";
import { loadConfig } from "../../core/config/load.ts";
import { describeNeed } from "../../core/policy/approval.ts";
import { check } from "../../services/cli/actions/policy/check.ts";
import { homeAt } from "../../services/home/layout.ts";
import { testPolicies } from "../../services/tools/policy/cases.ts";
import { folder } from "../support/files.ts";

const HOUSE = `
version: 1
principals: { ann: { role: owner }, gardener: { role: agent } }
groups: { taps: [water] }
facts:
  leak: { type: boolean, initial: false, sources: [ann] }
  shut: { type: boolean, initial: true, sources: [ann] }
adapters:
  house:
    devices:
      water: { kind: relay, driver: simulated, off_when: { fact: leak, value: true } }
      button: { kind: relay, driver: simulated }
      garage: { kind: cover, driver: opener, relay: button, closed: shut }
`;
const WATERING = "action: pulse(water)\nlease: required\n";

function reportOn(policy) {
  const dir = folder({ "skillguard.yaml": HOUSE, "s/policy.yaml": policy });
  return check(homeAt(dir), [`${dir}/s`], {}).lines.join("\n");
}

const is = (fact, value) => `{ field: state.${fact}, op: eq, value: ${value} }`;

test.each([
  ["approval: true", "must be the word required, or like { count: 2 }"],
  ["approval: {}", "must be the word required, or like { count: 2 } or { when: [...] }, not {}"],
  ["review: true", "must be the word required, or be left out"],
  ["guards: [{ field: leak, op: eq, value: false }]", "such as state.FACT"],
  [`guards: [${is("water", "off")}]`, "water is a device, and not a fact. Its state is state.devices.water"],
  [`guards: [${is("taps", "off")}]`, "taps is a group"],
  [`guards: [${is("devices.water", false)}]`, /must be "o(n|ff)", "o(n|ff)".*, not false\n/],
  [
    `guards: [${is("leak", true)}, ${is("shut", true)}, ${is("leak", false)}]`,
    "it is never true that leak is true and leak is false. If any one of these should be enough, put them under any_of",
  ],
  ["guards: [{ field: state.clock.hour, op: gt, value: 25 }]", /it is never true that .*25\. Check its values/],
  [
    `guards: [${is("shut", true)}, ${is("leak", true)}]\ndeny: [${is("shut", false)}, ${is("leak", true)}]`,
    "its guards need that leak is true, but it is denied if leak is true. Narrow or remove a deny rule",
  ],
  [
    `deny: [${is("leak", true)}, ${is("leak", false)}]`,
    "in every case, it is denied if leak is true, or if leak is false",
  ],
])("%s", (mistake, advice) => {
  expect(reportOn(WATERING + mistake)).toMatch(advice);
});

test("a policy for an opener's relay gets a warning, unless it is meant for owners", () => {
  const policy = "action: pulse(button)\nlease: required\n";
  expect(reportOn(policy)).toContain("warning: button is the relay of the opener garage");
  expect(reportOn(`${policy}owner_override: true`)).toContain("0 errors, 0 warnings");
});

test("an off_when that names only a fact is shown its form, and a misspelt key in it still gets a suggestion", () => {
  const withOffWhen = (text) => () => loadConfig(HOUSE.replace("{ fact: leak, value: true }", text), "c.yaml");
  expect(withOffWhen("leak")).toThrow("must be like { fact: leak, value: true }");
  expect(withOffWhen("{ fact: leak, valu: true }")).toThrow('Did you mean "value"?');
});

test("a home's owners can grant the leases in test cases, unless the file lists its own owners", () => {
  function passes(issuer, more = {}) {
    const lease = { issuer, grantee: "agent", scope: ["pulse(water)"], base_commit: "c" };
    const cases = [{ name: "leased", state: { current_commit: "c", lease }, expect: "allow" }];
    const dir = folder({ "policy.yaml": WATERING, "policy.test.yaml": { now: 1, cases, ...more } });
    return testPolicies([dir], loadConfig(HOUSE, "c.yaml")).results[0].passed;
  }
  expect([passes("ann"), passes("owner"), passes("gardener")]).toEqual([true, true, false]);
  expect(passes("ann", { owners: ["owner"] })).toBe(false);
});

test("a policy with no cases is shown a first case, which passes", () => {
  const example = "{ now: 1000, cases: [{ name: nothing is known, expect: block }] }";
  expect(() => testPolicies([folder({ "policy.yaml": WATERING })])).toThrow(example);
  const { results } = testPolicies([folder({ "policy.yaml": WATERING, "policy.test.yaml": example })]);
  expect(results).toMatchObject([{ passed: true }]);
});

test.each([
  [{ count: 1, given: [] }, "it needs approval by 1 owner"],
  [
    { count: 2, given: ["ann"], reason: "it is night" },
    "it needs approval by 2 owners, and ann counts as one; it is night",
  ],
])("the sender of a command that needs %j is told: %s", (need, words) => {
  expect(describeNeed(need)).toBe(words);
});
