// Evaluates policies on made-up input, for `policy eval` and `policy test`.
import { z } from "zod";
import { commandEnvelope } from "../authorization/evaluate.ts";
import { SkillguardError } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, nest, readPath } from "../base/json.ts";
import { formatList } from "../base/text.ts";
import { Args } from "../protocol/envelope.ts";
import { Action, Sender } from "../protocol/names.ts";
import { type CompiledPolicy, noPolicy, type PolicyResult, stepsFor } from "./compile.ts";
import type { PolicyInput } from "./operators.ts";

// Not a zod record, which would copy the object and drop a `__proto__` key that the evaluator must see as data.
const Tree = z.custom<JsonObject>(isObject, "must be an object");
const Owners = z.array(z.string()).default(["owner"]);

/** One line of `policy eval`. */
export const EvalCase = z.object({
  envelope: Tree.default({}),
  state: Tree.default({}),
  now: z.number(),
  owners: Owners,
});

/**
 * Evaluates a case under the policy for its `envelope.payload.action`. If the file has one policy, the case need not
 * name the action.
 */
export function evaluateCase(policies: CompiledPolicy[], input: PolicyInput): PolicyResult {
  const action =
    readPath(input.envelope, ["payload", "action"]) ?? (policies.length === 1 ? policies[0]?.action : undefined);
  if (typeof action !== "string") {
    throw new SkillguardError(
      "invalid",
      `name the action: ${formatList(
        policies.map((policy) => policy.action),
        "or",
      )}`,
    );
  }
  const policy = policies.find((candidate) => candidate.action === action);
  return policy?.evaluate(input) ?? { allow: false, failed: [noPolicy(action)] };
}

const inputKeys = {
  action: Action.optional(),
  sender: Sender.optional(),
  origin: Sender.optional(),
  args: Args.optional(),
  state: Tree.default({}),
};

/** A `policy.test.yaml`: a baseline input, and cases that each depart from it. */
export const TestFile = z.strictObject({
  now: z.number(),
  owners: Owners,
  ...inputKeys,
  cases: z
    .array(
      z.strictObject({
        name: z.string(),
        ...inputKeys,
        without: z.array(z.string()).default([]),
        expect: z.enum(["allow", "block", "hold"]),
        failed: z.array(z.string()).optional(),
      }),
    )
    .min(1),
});

export type TestFile = z.infer<typeof TestFile>;
type TestCase = TestFile["cases"][number];

interface TestResult {
  name: string;
  passed: boolean;
  message?: string;
  action?: string;
  failed?: string[];
}

interface SkillUnderTest {
  policies: CompiledPolicy[];
  initial?: string;
}

/** Runs every case of a `policy.test.yaml`. */
export function runTests(skill: SkillUnderTest, file: TestFile): TestResult[] {
  return file.cases.map((test) => {
    const run = runCase(test, file, skill);
    const message = typeof run === "string" ? run : mismatchOf(test, run);
    const found = typeof run === "string" ? {} : { action: run.action, failed: run.failed.map(({ id }) => id) };
    return { name: test.name, passed: message === undefined, message, ...found };
  });
}

/** Finds the rules that no passing case makes fail on their own. Such a rule could be deleted unnoticed. */
export function untestedIn(policies: CompiledPolicy[], results: TestResult[]): { action: string; ids: string[] }[] {
  const tested = (action: string, id: string) =>
    results.some((result) => result.passed && result.action === action && result.failed?.join("\n") === id);
  return policies
    .map(({ action, ids }) => ({ action, ids: ids.filter((id) => !tested(action, id)) }))
    .filter(({ ids }) => ids.length > 0);
}

type CaseOutcome = PolicyResult & { action: string; isHeld: boolean };

/** Evaluates one case, or returns the reason why the case cannot be run. */
function runCase(test: TestCase, file: TestFile, { policies, initial }: SkillUnderTest): CaseOutcome | string {
  const action = test.action ?? file.action ?? (policies.length === 1 ? policies[0]?.action : undefined);
  const policy = policies.find((candidate) => candidate.action === action);
  // A misspelt action or path would otherwise pass every case that expects a block.
  if (!policy) return action ? `the file has no policy for ${action}` : "the case needs an action";
  const state = merge({ ...(initial && { skill: initial }), ...nest(file.state) }, nest(test.state));
  const unread = pathsIn(nest(test.state), "state").find(
    (path) => !policies.some((candidate) => reads(candidate, path)),
  );
  if (unread) return `no policy in the file reads ${unread}`;
  const absent = test.without.find((path) => !remove(state, path));
  if (absent) return `without: the state has no ${absent}`;

  const { now, owners } = file;
  const sender = test.sender ?? file.sender ?? "agent";
  const origin = test.origin ?? file.origin ?? sender;
  const envelope = commandEnvelope({ sender, origin, action: policy.action, args: test.args ?? file.args ?? {} });
  const isHeld = stepsFor(policy, sender, owners).includes("approval");
  return { ...policy.evaluate({ envelope, state, now, owners }), action: policy.action, isHeld };
}

/** Says how an outcome differs from what the case expects, or returns undefined if it does not. */
function mismatchOf(test: TestCase, { allow, failed, isHeld }: CaseOutcome): string | undefined {
  const passed = isHeld ? "held for approval" : "allowed";
  const found = allow ? passed : `blocked by ${failed.map(({ id, reason }) => `${id} (${reason})`).join(", ")}`;
  if (test.expect !== (allow ? (isHeld ? "hold" : "allow") : "block"))
    return `expected ${test.expect}, but it was ${found}`;
  const ids = failed.map(({ id }) => id);
  if (!test.failed || test.failed.toSorted().join("\n") === ids.sort().join("\n")) return undefined;
  return `expected exactly ${formatList(test.failed, "and")} to fail, but it was ${found}`;
}

function pathsIn(value: Json, path: string): string[] {
  return isObject(value) ? Object.entries(value).flatMap(([key, child]) => pathsIn(child, `${path}.${key}`)) : [path];
}

function reads({ paths }: CompiledPolicy, path: string): boolean {
  return paths.some((read) => `${read}.`.startsWith(`${path}.`) || path.startsWith(`${read}.`));
}

function merge(base: JsonObject, changes: JsonObject): JsonObject {
  const merged = structuredClone(base);
  for (const [key, change] of Object.entries(structuredClone(changes))) {
    const current = merged[key];
    merged[key] = isObject(current) && isObject(change) ? merge(current, change) : change;
  }
  return merged;
}

/** Deletes a path from the state, and returns whether the path was there. */
function remove(state: JsonObject, path: string): boolean {
  const keys = path.replace(/^state\./, "").split(".");
  const leaf = keys.pop() ?? path;
  const parent = readPath(state, keys);
  return isObject(parent) && Object.hasOwn(parent, leaf) && delete parent[leaf];
}
