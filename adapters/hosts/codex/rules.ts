// Finds the commands that Codex itself would forbid or ask about.
import { join } from "node:path";
import { mentionsAny, programsQuotedIn, readRuleFiles } from "../shared/own-rules.ts";
import { configFolders, SYSTEM_FOLDER } from "./folders.ts";

/** Codex stops a forced removal even where no rule says so. */
const FORCED_REMOVAL = /\brm\s(?:[^;&|\n]*\s)?-(?:\w*f|-force)/;
const RESTRICTS = /["'](forbidden|prompt)["']/;
/** The first item of a rule's pattern, which is a program or a list of them. */
const FIRST_OF_PATTERN = /\bpattern\s*=\s*\[\s*(\[[^\]]*|\{[^}]*|["'][^,\]]*)/;

export function hasOwnRuleFor(command: string, workspace: string): boolean {
  const rules = [
    ...configFolders(workspace)
      .flatMap((folder) => readRuleFiles(join(folder, "rules"), ".rules"))
      .flatMap((text) => text.split(/\bprefix_rule\s*\(/)),
    ...readRuleFiles(join(SYSTEM_FOLDER, "requirements.toml"), "").flatMap((text) =>
      text.split(/(?=\{\s*pattern\b)|\[\[rules\.prefix_rules\]\]/),
    ),
  ];
  const programs = rules
    .filter((rule) => RESTRICTS.test(rule))
    .flatMap((rule) => programsQuotedIn(FIRST_OF_PATTERN.exec(rule)?.[1]));
  return FORCED_REMOVAL.test(command) || mentionsAny(command, programs);
}
