// Evaluates a policy on one line of made-up input, for `policy eval`.
import { z } from "zod";
import { SkillguardError } from "../base/errors.ts";
import { isObject, type JsonObject, readPath } from "../base/json.ts";
import { formatList } from "../base/text.ts";
import { type CompiledPolicy, noPolicy, type PolicyResult } from "./compile.ts";
import type { PolicyInput } from "./operators.ts";

// Not a zod record, which would copy the object and drop a `__proto__` key that the evaluator must see as data.
export const Tree = z.custom<JsonObject>(isObject, "must be an object");
export const Owners = z.array(z.string()).default(["owner"]);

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
