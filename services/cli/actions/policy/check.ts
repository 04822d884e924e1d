import { formatCount, formatList } from "../../../../core/base/text.ts";
import { errorsAmong, formatIssue } from "../../../../core/input/issues.ts";
import type { Home } from "../../../home/layout.ts";
import { checkPolicies } from "../../../tools/policy/check.ts";
import { type Answer, EXIT } from "../../output.ts";

export function check(home: Home, paths: string[], bind: Record<string, string>): Answer {
  const { fileCount, issues, uncovered } = checkPolicies(home, paths, bind);
  const errors = errorsAmong(issues).length;
  return {
    json: { ok: errors === 0, problems: issues, uncovered },
    lines: [
      ...issues.map(formatIssue),
      ...(uncovered.length > 0
        ? [`With no policy here or installed, and so blocked: ${formatList(uncovered, "and")}`]
        : []),
      `${formatCount(fileCount, "file")}: ${formatCount(errors, "error")}, ${formatCount(issues.length - errors, "warning")}`,
    ],
    exit: errors ? EXIT.no : EXIT.yes,
  };
}
