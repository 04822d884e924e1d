import { existsSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { asSkillguardError, SkillguardError } from "../../../core/base/errors.ts";
import { isObject } from "../../../core/base/json.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { parseSource } from "../../../core/input/document.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import type { PolicyResult } from "../../../core/policy/compile.ts";
import { fitToHome } from "../../../core/policy/compile-skill.ts";
import { EvalCase, evaluateCase } from "../../../core/policy/eval.ts";
import { runTests, untestedIn } from "../../../core/policy/testing/index.ts";
import { TestFile } from "../../../core/policy/testing/schema.ts";
import { readText } from "../../home/files.ts";
import { loadFile, policyFilesAt } from "./files.ts";

const MAX_CASES_MIB = 400;

const compileFile = (path: string, config?: Config) =>
  fitToHome(loadFile(path), config ?? { groups: new Map(), rules: [] });

export interface TestReport {
  results: { file: string; name: string; passed: boolean; message?: string }[];
  /** For each action, the predicates that no case makes fail alone. */
  untested: { file: string; action: string; ids: string[] }[];
}

/** Reads a file of cases. Unless the file lists its `owners`, the owners in a config count too. */
function readCases(file: string, config?: Config): TestFile {
  if (!existsSync(file)) {
    const example = "{ now: 1000, cases: [{ name: nothing is known, expect: block }] }";
    throw new SkillguardError(
      "invalid",
      `cannot read ${file}: there is no such file. Write cases in it, like ${example}`,
    );
  }
  const source = parseSource(readText(file), file);
  const cases = source.as(TestFile);
  if (!config || (isObject(source.value) && "owners" in source.value)) return cases;
  return { ...cases, owners: [...new Set([...cases.owners, ...config.owners])] };
}

/** Runs the cases in the `.test.yaml` file beside each policy. A config adds its groups and house-wide rules. */
export function testPolicies(paths: string[], config?: Config): TestReport {
  const runs = paths.flatMap(policyFilesAt).map((policyFile) => {
    const skill = compileFile(policyFile, config);
    const file = join(dirname(policyFile), `${basename(policyFile, extname(policyFile))}.test.yaml`);
    const results = runTests(skill, readCases(file, config), config);
    return { file, results, untested: untestedIn(skill.policies, results) };
  });
  return {
    results: runs.flatMap(({ file, results }) => results.map((result) => ({ file, ...result }))),
    untested: runs.flatMap(({ file, untested }) => untested.map((gap) => ({ file, ...gap }))),
  };
}

/** Evaluates a policy on each line of a file of cases. A bad line yields an error, and the lines after it still run. */
export function* evaluateCases(
  path: string,
  casesFile: string,
  config?: Config,
): Iterable<PolicyResult | { error: SkillguardError }> {
  const { policies } = compileFile(path, config);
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
