import { isObject } from "../base/json.ts";
import { parseSource } from "../input/document.ts";
import { FileError, type Issue, type LocatedIssue } from "../input/issues.ts";
import { checkStructure } from "./check-structure.ts";
import { PolicyList, SinglePolicy, SKILL_KEYS, type SkillRules } from "./schema.ts";

export interface PolicyFile extends SkillRules {
  /**
   * Finds the line of an issue. The issue's path starts with `policies` and an index, even if the file holds a single
   * policy.
   */
  locate(issue: Issue): LocatedIssue;
}

/**
 * Parses and validates a policy file, and throws a `FileError` if it is wrong. A file holds one policy or a list under
 * `policies`, beside the keys that concern its Skill as a whole.
 */
export function loadPolicies(text: string, fileName: string): PolicyFile {
  const source = parseSource(text, fileName);
  const keys = isObject(source.value) ? Object.keys(source.value) : [];
  const isList = keys.includes("policies") || (keys.length > 0 && keys.every((key) => SKILL_KEYS.includes(key)));
  const locate = (issue: Issue) =>
    source.locate(!isList && issue.path[0] === "policies" ? { ...issue, path: issue.path.slice(2) } : issue);

  function readSinglePolicy(): SkillRules {
    const { $schema: _, states, initial, transitions, contracts, permissions, ...policy } = source.as(SinglePolicy);
    return { policies: [policy], states, initial, transitions, contracts, permissions };
  }

  const rules = isList ? source.as(PolicyList) : readSinglePolicy();
  const issues = [...checkStructure(rules)];
  if (issues.length > 0) throw new FileError(issues.map(locate));
  return { ...rules, locate };
}
