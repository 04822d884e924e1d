import { basename, dirname, extname, join } from "node:path";
import { asSkillguardError, type SkillguardError } from "../../../core/base/errors.ts";
import { parseSource } from "../../../core/input/document.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import { EvalCase, evaluateCase, runTests, TestFile, untestedIn } from "../../../core/policy/cases.ts";
import type { PolicyResult } from "../../../core/policy/compile.ts";
import { readText } from "../../home/files.ts";
import { compileFile, policyFilesAt } from "./files.ts";

const MAX_CASES_MIB = 400;

export interface TestReport {
  results: { file: string; name: string; passed: boolean; message?: string }[];
  /** For each action, the predicates that no case makes fail alone. */
  untested: { file: string; action: string; ids: string[] }[];
}

/** Runs the cases in the `.test.yaml` file beside each policy. */
export function testPolicies(paths: string[]): TestReport {
  const runs = paths.flatMap(policyFilesAt).map((policyFile) => {
    const skill = compileFile(policyFile);
    const file = join(dirname(policyFile), `${basename(policyFile, extname(policyFile))}.test.yaml`);
    const results = runTests(skill, parseSource(readText(file), file).as(TestFile));
    return { file, results, untested: untestedIn(skill.policies, results) };
  });
  return {
    results: runs.flatMap(({ file, results }) => results.map((result) => ({ file, ...result }))),
    untested: runs.flatMap(({ file, untested }) => untested.map((gap) => ({ file, ...gap }))),
  };
}

/** Evaluates a policy on each line of a file of cases. A bad line yields an error, and the lines after it still run. */
export function* evaluateCases(path: string, casesFile: string): Iterable<PolicyResult | { error: SkillguardError }> {
  const { policies } = compileFile(path);
  for (const [index, line] of readText(casesFile, MAX_CASES_MIB).split("\n").entries()) {
    if (line.trim() === "") continue;
    const where = `${casesFile}:${index + 1}`;
    try {
      yield evaluateCase(policies, parseAs(EvalCase, parseJson(line, where, { allowProto: true }), where));
    } catch (cause) {
      yield { error: asSkillguardError(cause) };
    }
  }
}
