import { formatList } from "../../../../core/base/text.ts";
import { errorReply } from "../../../../core/protocol/operations/wire.ts";
import { evaluateCases, testPolicies } from "../../../tools/policy/cases.ts";
import { namedConfig } from "../../../tools/policy/files.ts";
import { type Answer, EXIT, say, warn } from "../../output.ts";

export function test(paths: string[], home: string | undefined): Answer {
  const { results, untested } = testPolicies(paths, namedConfig(home));
  const failures = results.filter(({ passed }) => !passed);
  return {
    json: { ok: failures.length === 0, results, untested },
    lines: [
      ...failures.flatMap(({ file, name, message }) => [`FAIL  ${file}  ${name}`, `      ${message}`]),
      ...untested.map(
        ({ file, action, ids }) => `untested  ${file}  no case makes ${formatList(ids, "or")} fail alone for ${action}`,
      ),
      `${results.length - failures.length} passed, ${failures.length} failed`,
    ],
    exit: failures.length > 0 ? EXIT.no : EXIT.yes,
  };
}

/** Prints a line of JSON for each case. A bad case gets an error in its place, so that later answers still line up. */
export function evaluate(path: string, casesFile: string, home: string | undefined): undefined {
  for (const result of evaluateCases(path, casesFile, namedConfig(home))) {
    if ("error" in result) {
      warn(result.error.message);
      say(JSON.stringify({ allow: false, failed: [], ...errorReply(result.error) }));
      process.exitCode = EXIT.usage;
    } else say(JSON.stringify(result));
  }
}
