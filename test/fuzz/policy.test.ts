import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadConfig } from "../../core/config/load.ts";
import { errorsAmong } from "../../core/input/issues.ts";
import { diff } from "../../core/policy/analysis/diff.ts";
import { lint } from "../../core/policy/analysis/lint.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { describePolicy } from "../../core/policy/describe.ts";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { ROOT } from "../support/files.ts";
import { mutantsOf, textsLike, typosIn } from "./mutants.ts";
import { parsedOrRefused, runs, TIME_LIMIT } from "./runs.ts";

const SHIPPED = readdirSync(join(ROOT, "policies"), { recursive: true })
  .filter((path) => path.endsWith("policy.yaml"))
  .toSorted()
  .map((path) => readFileSync(join(ROOT, "policies", path), "utf8"));

const EVERY_OPERATOR = {
  action: "set(heating)",
  guards: [
    { field: "state.lease.grantee", op: "eq_field", other_field: "envelope.sender_id" },
    { field: "state.lease.scope", op: "includes", value: "set(heating)" },
    { field: "state.presence_source", op: "not_in", values: ["phone"] },
    { field: "state.at_door", op: "quorum", value: true, count: 2, duration_sec: 10 },
    { field: "state.clock", op: "within_hours", hours: ["mon-fri 08:00-17:00"] },
    {
      any_of: [
        { field: "envelope.payload.args.temperature", op: "lt", value: 18 },
        { all_of: [{ field: "state.presence_observed_at", op: "fresher_than", duration_sec: 30 }] },
      ],
    },
  ],
  deny: [{ field: "state.deny_mode", op: "neq", value: "none" }],
};

const SAMPLES = [...SHIPPED.map((text) => parse(text)), EVERY_OPERATOR];
const CONFIG = loadConfig(EXAMPLE_CONFIG, "skillguard.yaml");

const REQUEST = {
  envelope: { sender_id: "porter", payload: { args: { temperature: 20 } } },
  state: {
    presence: true,
    presence_source: "phone",
    presence_observed_at: 990,
    at_door: true,
    at_door_per_source: { doorbell: { value: true, observed_at: 995 } },
    deny_mode: "none",
    skill: "idle",
    current_commit: "c",
    lease: { issuer: "owner", grantee: "porter", scope: ["unlock(front_door)"], base_commit: "c" },
    clock: { weekday: "mon", hour: 9, minute: 30 },
  },
};
const requests = fc
  .tuple(mutantsOf([REQUEST.envelope]), mutantsOf([REQUEST.state]))
  .map(([envelope, state]) => ({ envelope, state, now: 1000, owners: ["owner"] }));

const install = (policy) => compileSkill({ policy, policy_file: "policy.yaml", bind: {} }, CONFIG);
const NAMES_THE_PLACE = /^policy\.yaml:\d+:\d+ {2}\S/;

test("any text is refused with a line and a cause, or checks, lints, evaluates and compares", TIME_LIMIT, () => {
  const originals = SAMPLES.map((sample) => install(stringify(sample)));
  const texts = fc.oneof({ weight: 5, arbitrary: textsLike(SAMPLES, stringify) }, typosIn(SHIPPED));
  const results = new Set();

  const property = fc.property(texts, requests, (text, request) => {
    const skill = parsedOrRefused(install, text, NAMES_THE_PLACE);
    const result = skill ? (errorsAmong(skill.problems).length > 0 ? "unfit" : "fit") : "refused";
    results.add(result);
    if (!skill) return;
    const warnings = result === "fit" ? [...lint(skill, CONFIG)].map(skill.locate) : [];
    for (const { line } of [...skill.problems, ...warnings]) expect(line).toBeGreaterThan(0);

    for (const policy of skill.policies) {
      const { allow, failed } = policy.evaluate(request);
      expect(allow).toBe(failed.length === 0);
      for (const { reason } of failed) expect(reason).toMatch(/\S/);
      expect(describePolicy(policy)).toMatch(/\S/);
    }

    const actions = skill.policies.map(({ action }) => action);
    const original = originals.find(({ policies }) => policies.some(({ action }) => actions.includes(action)));
    expect(diff(skill, skill).relation).toBe("equivalent");
    expect(diff(original ?? originals[0], skill).relation).toBeTypeOf("string");
  });
  fc.assert(property, runs(120));
  expect(results).toEqual(new Set(["fit", "unfit", "refused"]));
});
