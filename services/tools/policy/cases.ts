import { basename, dirname, extname, join } from "node:path";
import { asSkillguardError } from "../../../core/base/errors.ts";
import { formatList } from "../../../core/base/text.ts";
import { parseSource } from "../../../core/input/document.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import { EvalCase, evaluateCase, runTests, TestFile, untestedIn } from "../../../core/policy/cases.ts";
import { errorReply } from "../../../core/protocol/operations/wire.ts";
import { type Answer, EXIT, say, warn } from "../../cli/output.ts";
import { readText } from "../../home/files.ts";
import { compileFile, policyFilesAt } from "./files.ts";

export function test(paths: string[]): Answer {
  const runs = paths.flatMap(policyFilesAt).map((policyFile) => {
    const skill = compileFile(policyFile);
    const file = join(dirname(policyFile), `${basename(policyFile, extname(policyFile))}.test.yaml`);
    const results = runTests(skill, parseSource(readText(file), file).as(TestFile));
    return { file, results, untested: untestedIn(skill.policies, results) };
  });
  const results = runs.flatMap(({ file, results }) => results.map((result) => ({ file, ...result })));
  const untested = runs.flatMap(({ file, untested }) => untested.map((gap) => ({ file, ...gap })));
  const failures = results.filter(({ passed }) => !passed);
  const lines = failures.flatMap(({ file, name, message }) => [`FAIL  ${file}  ${name}`, `      ${message}`]);
  return {
    json: { ok: failures.length === 0, results, untested },
    lines: [
      ...lines,
      ...untested.map(
        ({ file, action, ids }) => `untested  ${file}  no case makes ${formatList(ids, "or")} fail alone for ${action}`,
      ),
      `${results.length - failures.length} passed, ${failures.length} failed`,
    ],
    exit: failures.length > 0 ? EXIT.no : EXIT.yes,
  };
}

/** A bad line gets an error in its place, so that the answers after it still line up. */
export function evaluate(path: string, casesFile: string): undefined {
  const { policies } = compileFile(path);
  for (const [index, line] of readText(casesFile, 400).split("\n").entries()) {
    if (line.trim() === "") continue;
    const where = `${casesFile}:${index + 1}`;
    try {
      say(
        JSON.stringify(evaluateCase(policies, parseAs(EvalCase, parseJson(line, where, { allowProto: true }), where))),
      );
    } catch (cause) {
      const error = asSkillguardError(cause);
      warn(error.message);
      say(JSON.stringify({ allow: false, failed: [], ...errorReply(error) }));
      process.exitCode = EXIT.usage;
    }
  }
}
