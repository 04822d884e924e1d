import { formatCount, formatList } from "../../../../core/base/text.ts";
import { errorsAmong, formatIssue } from "../../../../core/input/issues.ts";
import type { Home } from "../../../home/layout.ts";
import { checkPolicies } from "../../../tools/policy/check.ts";
import { type Answer, EXIT } from "../../output.ts";

/** How many uncovered actions are named. The rest are counted. */
const MAX_NAMED = 6;

export function check(home: Home, paths: string[], bind: Record<string, string>): Answer {
  const { fileCount, issues, uncovered } = checkPolicies(home, paths, bind);
  const errors = errorsAmong(issues).length;
  return {
    json: { ok: errors === 0, problems: issues, uncovered },
    lines: [
      ...issues.map(formatIssue),
      // An error must not be buried. A file that cannot be read would also make its own actions look uncovered.
      ...(errors === 0 && uncovered.length > 0 ? [describeUncovered(uncovered)] : []),
      `${formatCount(fileCount, "file")}: ${formatCount(errors, "error")}, ${formatCount(issues.length - errors, "warning")}`,
    ],
    exit: errors ? EXIT.no : EXIT.yes,
  };
}

function describeUncovered(actions: string[]): string {
  const unnamed = actions.length - MAX_NAMED;
  const names = unnamed > 0 ? [...actions.slice(0, MAX_NAMED), `${unnamed} more, which --json lists`] : actions;
  return `With no policy here or installed, and so blocked: ${formatList(names, "and")}`;
}
