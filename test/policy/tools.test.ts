import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../core/config/load.ts";
import { lint } from "../../core/policy/analysis/lint.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { JSON_SCHEMAS } from "../../scripts/json-schemas.ts";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { scriptedModel } from "../fakes/model.ts";
import { commandsOn, exampleHome } from "../support/cli.ts";
import { configWith, UNLOCK } from "../support/config.ts";
import { folder, ROOT } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const LEASED = { action: UNLOCK, lease: "required" };
const on = (name, op, operand) => ({ field: `state.${name}`, op, ...operand });
const PRESENT = on("presence", "eq", { value: true });
const fresh = (duration_sec) => on("presence_observed_at", "fresher_than", { duration_sec });

/** Checks and lints a leased unlock policy with these extra keys, and returns the messages as one text. */
function issuesIn(more) {
  const config = loadConfig(EXAMPLE_CONFIG, "config");
  try {
    const compiled = compileSkill(
      { policy: JSON.stringify({ ...LEASED, ...more }), policy_file: "p.json", bind: {} },
      config,
    );
    return (compiled.problems.length > 0 ? compiled.problems : [...lint(compiled, config)])
      .map(({ message }) => message)
      .join("\n");
  } catch (error) {
    return error.message;
  }
}

test.each([
  ["can never allow", { guards: [PRESENT, on("presence", "eq", { value: false })] }],
  ["can never allow", { deny: [on("deny_mode", "in", { values: ["none", "vacation", "lockdown"] })] }],
  ["can never allow", { guards: [on("clock.hour", "gte", { value: 22 }), on("clock.hour", "lt", { value: 6 })] }],
  [
    "can never hold: presence has one source",
    { guards: [on("presence", "quorum", { value: true, count: 2, duration_sec: 9 })] },
  ],
  ["the guard slow is redundant", { guards: [{ ...fresh(60), id: "slow" }, fresh(30), PRESENT] }],
  ["is redundant", { guards: [on("lease.scope", "includes", { value: UNLOCK })] }],
  ["the state b is unreachable", { states: ["a", "b"], initial: "a" }],
  ["Give its policy skill_override", { transitions: [{ on: { fact: "presence" }, run: UNLOCK }] }],
  ["can never end", { contracts: [{ from: "porter", to: "butler", types: "command" }] }],
  ['unknown state "opn". Did you mean "open"?', { states: ["open"], initial: "open", to: "opn" }],
  ["only its own actions", { transitions: [{ on: { fact: "presence" }, run: "on(lamp)" }] }],
  ['unknown fact "presense"', { guards: [{ any_of: [{ all_of: [on("presense", "eq", { value: true })] }] }] }],
  ["guards[0].any_of[0].value is required", { guards: [{ any_of: [on("presence", "eq")] }] }],
  [
    "transitions[0].on.outcome must be confirmed",
    { transitions: [{ on: { action: UNLOCK, outcome: "jam" }, run: UNLOCK }] },
  ],
  ["State it as a guard", { deny: [on("at_door", "quorum", { value: true, count: 2, duration_sec: 9 })] }],
])("checking finds: %s", (words, more) => {
  expect(issuesIn(more)).toContain(words);
});

test("the shipped Skills fit the example home, and their cases leave no predicate untested", async () => {
  const run = commandsOn(await exampleHome());
  const [checked, tested] = await Promise.all([run("policy", "check", "policies"), run("policy", "test", "policies")]);
  expect(checked).toEqual({ code: 0, json: { ok: true, problems: [], uncovered: [] } });
  expect(tested).toMatchObject({ code: 0, json: { untested: [] } });
});

test("check names verbs with no policy, test names untested predicates, and diff exits 1 on a looser file", async () => {
  const dir = folder({
    "skillguard.yaml": configWith(),
    "old/policy.json": { ...LEASED, guards: [{ ...PRESENT, id: "present" }] },
    "old/policy.test.yaml": { now: 1, cases: [{ name: "no lease", state: { presence: true }, expect: "block" }] },
    "new/policy.json": LEASED,
  });
  const [before, after] = ["old", "new"].map((name) => join(dir, name));
  const commands = [
    ["check", before],
    ["test", before],
    ["diff", before, after],
    ["diff", after, before],
  ];
  const [checked, tested, looser, tighter] = await Promise.all(
    commands.map((words) => commandsOn(dir)("policy", ...words)),
  );
  expect(checked.json.uncovered).toEqual([
    "lock(front_door)",
    "unlatch(front_door)",
    "on(lamp)",
    "off(lamp)",
    "pulse(lamp)",
  ]);
  expect(tested.json.untested).toMatchObject([{ action: UNLOCK, ids: ["present"] }]);
  expect(looser).toMatchObject({ code: 1, json: { relation: "looser", counterexample: { state: { lease: {} } } } });
  expect(tighter).toMatchObject({ code: 0, json: { relation: "tighter", counterexample: null } });
});

test("replay lists the decisions that would change, and says what was not recorded", async () => {
  const home = await startHome();
  await home.grant();
  await home.command("porter", UNLOCK, { id: "unseen" });
  await home.observe("phone", "presence", true, { age: 20 });
  await home.command("porter", UNLOCK, { id: "lingering" });
  await home.command("butler", UNLOCK, { id: "leaseless" });

  async function changesUnder(more) {
    const { json } = await commandsOn(home.paths.dir)(
      "policy",
      "replay",
      folder({ "policy.json": { ...LEASED, ...more } }),
    );
    expect(json.replayed).toBe(3);
    return json.changes.map(({ id, would_be, not_recorded }) => [id, would_be, ...not_recorded].join(" "));
  }
  expect(await changesUnder({ guards: [fresh(10)] })).toEqual(["lingering block"]);
  await home.stop();
  expect(await changesUnder({ approval: "required" })).toEqual(["unseen hold", "lingering hold"]);
  expect(await changesUnder({ guards: [PRESENT, on("devices.lamp", "eq", { value: "on" })] })).toEqual([
    "lingering unknown state.devices.lamp",
  ]);
});

test("a draft is mended from its errors, must keep the lease, and is only written to a file", async () => {
  const model = await scriptedModel();
  const dir = folder({
    "skillguard.yaml": configWith({ review: { model: model.config } }),
    "door/SKILL.md": "Unlock for residents.",
  });
  const drafts = [
    { ...LEASED, guards: [on("presense", "eq", { value: true })] },
    { action: UNLOCK, guards: [PRESENT] },
    { ...LEASED, guards: [PRESENT] },
  ];
  model.review = () => ({ policy: JSON.stringify(drafts[(model.reviews.length - 1) % 3]) });
  const draft = (...flags) => commandsOn(dir)("policy", "draft", join(dir, "door"), ...flags);
  const file = join(dir, "door/policy.draft.yaml");

  expect((await draft("--tries", "2")).code).toBe(1);
  expect(existsSync(file)).toBe(false);
  model.reviews.length = 0;
  expect(await draft()).toEqual({ code: 0, json: { ok: true, file, tries: 3 } });
  expect(model.reviews.map(({ errors }) => errors?.[0])).toEqual([
    undefined,
    expect.stringContaining("presense"),
    expect.stringContaining("lease: required"),
  ]);
  expect(parse(readFileSync(file, "utf8"))).toEqual(drafts[2]);
  expect([(await draft()).code, existsSync(join(dir, "data"))]).toEqual([2, false]);
});

test("the JSON Schemas are current, accept what ships and refuse a misspelt key", () => {
  const text = (path) => readFileSync(join(ROOT, path), "utf8");
  const [config, policy] = Object.entries(JSON_SCHEMAS).map(([name, schema]) => {
    expect(JSON.parse(text(`schemas/${name}`)), "run: npm run schemas").toEqual(schema);
    return new Ajv({ strict: false, validateFormats: false }).compile(schema);
  });
  expect([parse(EXAMPLE_CONFIG), { version: 1, fact: {} }].map((file) => config(file))).toEqual([true, false]);
  const shipped = ["parcel", "thermostat"].map((name) => parse(text(`policies/${name}/policy.yaml`)));
  expect([...shipped, { ...LEASED, gaurds: [] }].map((file) => policy(file))).toEqual([true, true, false]);
});
