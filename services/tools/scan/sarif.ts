// Writes a scan as SARIF 2.1.0, which code hosts and editors show beside the lines.
import { isAbsolute, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { FINDING_KINDS } from "../../../core/scan/index.ts";
import { VERSION } from "../../system/installation.ts";
import type { ScannedSkill } from "./index.ts";

const LEVELS = { high: "error", low: "note" };

/** A code host matches a file by its path from the repository's root, so a file under the current folder is relative. */
function uriOf(file: string): string {
  const path = relative(".", file);
  const isOutside = path.startsWith("../") || isAbsolute(path);
  return isOutside ? pathToFileURL(file).href : path.split("/").map(encodeURIComponent).join("/");
}

export function sarifOf(scans: ScannedSkill[]) {
  const rules = Object.entries(FINDING_KINDS).map(([id, text]) => ({ id, shortDescription: { text } }));
  const results = scans.flatMap(({ skill, findings }) =>
    findings.map(({ file, line, kind, severity, text }) => ({
      ruleId: kind,
      level: LEVELS[severity],
      // SARIF reads square brackets as a link, which the Skill's own words must not be able to make.
      message: { text: text.replace(/[\\[\]]/g, "\\$&") },
      locations: [
        { physicalLocation: { artifactLocation: { uri: uriOf(join(skill, file)) }, region: { startLine: line } } },
      ],
    })),
  );
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "Skillguard", version: VERSION, rules } }, results }],
  };
}
