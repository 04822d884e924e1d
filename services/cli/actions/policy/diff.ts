import { diff, type Relation } from "../../../../core/policy/analysis/diff.ts";
import { expandGroups } from "../../../../core/policy/groups.ts";
import { loadFile, namedConfig } from "../../../tools/policy/files.ts";
import { type Answer, EXIT } from "../../output.ts";

const MEANINGS: Record<Relation, string> = {
  equivalent: "both permit just the same",
  tighter: "the new policy permits less, and nothing new",
  looser: "the new policy permits more",
  incomparable: "each permits something that the other does not",
  unknown: "the new policy may permit more, which counts as looser",
};

export function compare(before: string, after: string, home: string | undefined): Answer {
  const groups = namedConfig(home)?.groups ?? new Map();
  const result = diff(expandGroups(loadFile(before), groups), expandGroups(loadFile(after), groups));
  const { relation, permits, counterexample } = result;
  return {
    json: result,
    lines: [
      `${relation}: ${MEANINGS[relation]}`,
      ...permits.map((reason) => `  ${reason}`),
      ...(counterexample ? ["Only the new policy allows this request:", `  ${JSON.stringify(counterexample)}`] : []),
    ],
    exit: permits.length > 0 ? EXIT.no : EXIT.yes,
  };
}
