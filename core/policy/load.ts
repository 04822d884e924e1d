import { isObject } from "../base/json.ts";
import { parseSource } from "../input/document.ts";
import { FileError, type Issue, type LocatedIssue } from "../input/issues.ts";
import { checkStructure } from "./check-structure.ts";
import { PolicyList, SinglePolicy, SKILL_KEYS, type SkillRules } from "./schema.ts";

export interface PolicyFile extends SkillRules {
  /** Places a flaw whose path is as in a file that has a list of `policies`. */
  locate(flaw: Issue): LocatedIssue;
}

/** A file holds one policy or a list under `policies`, beside the keys that concern its Skill as a whole. */
export function loadPolicies(text: string, fileName: string): PolicyFile {
  const source = parseSource(text, fileName);
  const keys = isObject(source.value) ? Object.keys(source.value) : [];
  const isList = keys.includes("policies") || (keys.length > 0 && keys.every((key) => SKILL_KEYS.includes(key)));
  const locate = (flaw: Issue) =>
    source.locate(!isList && flaw.path[0] === "policies" ? { ...flaw, path: flaw.path.slice(2) } : flaw);

  function single(): SkillRules {
    const { $schema: _, states, initial, transitions, contracts, permissions, ...policy } = source.as(SinglePolicy);
    return { policies: [policy], states, initial, transitions, contracts, permissions };
  }

  const artifact = isList ? source.as(PolicyList) : single();
  const flaws = [...checkStructure(artifact)];
  if (flaws.length > 0) throw new FileError(flaws.map(locate));
  return { ...artifact, locate };
}
