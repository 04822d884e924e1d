// Reads and scans the Skill that an owner is about to add, from the same files that a host would hand to the gateway.
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isSkill } from "../../adapters/hosts/shared/files.ts";
import { contentsOf } from "../../adapters/hosts/shared/skill-contents.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import { clip, formatList } from "../../core/base/text.ts";
import { isHigh } from "../../core/clean/index.ts";
import { findingsOf } from "../../core/clean/report.ts";
import { type Acceptance, POLICY_FILES, type SkillPackage } from "../../core/policy/skill.ts";
import { digestOfContents } from "../../core/review/skill-contents.ts";
import { publicPartOf } from "../../core/scan/index.ts";
import { readSkill, readSkillWithoutPolicy } from "../home/skill-folder.ts";
import { scanInTime } from "./scan/index.ts";

/** How much of a digest is shown, and must be typed to accept it. */
export const SHORT_DIGEST = 12;

type ShownFinding = ReturnType<typeof publicPartOf>;

export interface Examined {
  found: SkillPackage;
  hasPolicy: boolean;
  high: ShownFinding[];
  low: ShownFinding[];
  /** The digest of all of the Skill's files. */
  digest: string;
  /** The digest does not cover every file. */
  unlisted?: true;
}

export const lineOf = ({ file, line, severity, text }: ShownFinding) => `${file}:${line}  ${severity}  ${text}`;

/** `path` is a Skill's folder or its policy file. `toAccept` is the start of the digest that the owner has seen. */
export function examineSkill(path: string, toAccept: string | undefined): Examined {
  const stats = statSync(path, { throwIfNoEntry: false });
  const folder = stats?.isFile() ? dirname(path) : path;
  const hasInstructions = isSkill(folder);
  const contents = hasInstructions ? contentsOf(folder) : { files: [] };
  const findings = hasInstructions ? findingsOf(contents, (files) => scanInTime(files).findings) : [];
  const digest = digestOfContents(contents);
  if (toAccept !== undefined && !(toAccept.length >= SHORT_DIGEST && digest.startsWith(toAccept)))
    throw new SkillguardError(
      "invalid",
      `${toAccept} is not the digest of the files in ${folder}, so they may have changed. Repeat without --accept, and read the findings again`,
    );

  const high = findings.filter(isHigh).map(publicPartOf);
  const low = findings.filter((finding) => !isHigh(finding)).map(publicPartOf);
  const hasPolicy = folder !== path || POLICY_FILES.some((name) => existsSync(join(folder, name)));
  const isOnlyAccepted = hasInstructions && !hasPolicy;
  // The gateway has less time for a scan, and cleaning has limits of its own, so either may stop a Skill that is clean here.
  if (isOnlyAccepted && high.length === 0 && toAccept === undefined)
    throw new SkillguardError(
      "invalid",
      `${folder} has no ${formatList(POLICY_FILES, "or")} to install, and no high finding to accept. If review flags or refuses the Skill even so, repeat with --accept ${digest.slice(0, SHORT_DIGEST)}`,
    );
  const found = isOnlyAccepted ? readSkillWithoutPolicy(folder) : readSkill(path);
  return { found, hasPolicy, high, low, digest, unlisted: contents.unlisted };
}

export function acceptanceOf({ digest, high, unlisted }: Examined): Acceptance {
  if (unlisted)
    throw new SkillguardError(
      "invalid",
      "the Skill has too many files for its digest to cover them, so it cannot be accepted. Move what it does not need out of its folder",
    );
  return { digest, findings: high.slice(0, 50).map((finding) => clip(lineOf(finding), 500)) };
}
