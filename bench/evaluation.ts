// One evaluation of the paper's policy, beside other engines on the same objects.
import assert from "node:assert/strict";
import { Policy } from "../core/policy/schema.ts";
import { FULL_POLICY } from "../services/tools/demo/scenarios.ts";
import { compilePolicy } from "./built.ts";
import { casbin } from "./engines/casbin.ts";
import { cedar } from "./engines/cedar.ts";
import { type Engine, type Input, UNLOCK } from "./engines/engine.ts";
import { jsonLogic } from "./engines/json-logic.ts";
import { opa } from "./engines/opa.ts";
import { compared, type Figure, interleave, median } from "./measure.ts";

const IDS = ["issuer", "grantee", "scope", "commit", "source", "fresh", "mode"];
const TURN_MS = 40;

function inputThatFails(failing: string[]): Input {
  const pick = <Value>(id: string, good: Value, bad: Value) => (failing.includes(id) ? bad : good);
  const lease = {
    issuer: pick("issuer", "owner", "butler"),
    grantee: pick("grantee", "porter", "butler"),
    scope: pick("scope", ["on(lamp)", UNLOCK], ["on(lamp)"]),
    base_commit: pick("commit", "c2", "c1"),
  };
  const presence = {
    presence_source: pick("source", "phone", "doorbell"),
    presence_observed_at: pick("fresh", 990, 900),
  };
  const state = { lease, current_commit: "c2", ...presence, deny_mode: pick("mode", "none", "vacation") };
  return JSON.parse(JSON.stringify({ envelope: { sender_id: "porter" }, state, now: 1000, owners: ["owner"] }));
}

/** Half of the inputs are allowed. Each of the others fails one predicate, except the last, which fails three. */
const INPUTS = [...IDS.map((id) => [id]), ["grantee", "fresh", "mode"]]
  .flatMap((failing) => [[], failing])
  .map(inputThatFails);

function checkResults(name: string, engine: Engine): void {
  for (let bits = 0; bits < 2 ** IDS.length; bits++) {
    const failing = IDS.filter((_, at) => bits & (1 << at));
    assert.deepEqual(
      engine(inputThatFails(failing)).toSorted(),
      failing.toSorted(),
      `${name} named the wrong failures`,
    );
  }
}

function nanosecondsFor(engine: Engine): number {
  const began = performance.now();
  let [calls, named] = [0, 0];
  for (; performance.now() - began < TURN_MS; calls += 16 * INPUTS.length)
    for (let turn = 0; turn < 16; turn++) for (const input of INPUTS) named += engine(input).length;
  assert.equal(named / calls, 10 / 16);
  return ((performance.now() - began) * 1e6) / calls;
}

export async function evaluation(dir: string): Promise<Figure[]> {
  const { failing, evaluate } = compilePolicy(Policy.parse(FULL_POLICY));
  const rego = await opa(dir);
  if (!rego) console.error("opa-wasm is left out: it needs the opa program on PATH.");
  const engines = Object.entries<Engine>({
    ours: failing,
    withReasons: (input) => evaluate(input).failed.map(({ id }) => id),
    "json-logic-engine": jsonLogic(),
    casbin: await casbin(),
    ...(rego && { "opa-wasm": rego }),
    "cedar-wasm": cedar(),
  });
  for (const [name, engine] of engines) checkResults(name, engine);

  const samples = await interleave(
    15,
    engines.map(
      ([, engine]) =>
        async () =>
          nanosecondsFor(engine),
    ),
  );
  const [ours = 0, withReasons = 0, ...others] = samples.map(median);
  const bounds: Record<string, { most: number }> = { "json-logic-engine": { most: 1 }, "opa-wasm": { most: 0.05 } };
  return [
    ...engines
      .slice(2)
      .map(([name], at) =>
        compared("evaluation, to failed ids", "ns", ours, { name, value: others[at] ?? 0 }, bounds[name]),
      ),
    { measure: "evaluation, with each failure put in words", value: withReasons, unit: "ns" },
  ];
}
