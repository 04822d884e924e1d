// All of a review that comes before the model: the analysis, and the fixed rules.
// It reads text that an attacker may have written, so it runs only in a worker process.

import type { HostPaths } from "../../core/effects/engine/path-classes.ts";
import { baseName, couldBe, isExact, isGlob, parentOf } from "../../core/effects/engine/pattern.ts";
import { type Analysis, analyse } from "../../core/effects/index.ts";
import type { Need, ReviewRequest, ReviewResult } from "../../core/ports/reviewer.ts";
import { type Permissions, permissionsOf } from "../../core/review/permissions.ts";
import { beyondModel } from "../../core/review/reserved.ts";
import { containment, exceedsCap, plainRead, touchesSkillguard } from "../../core/review/rules.ts";
import { deny, overLimit, type ToolVerdict } from "../../core/review/verdict.ts";

const MAX_FINDINGS = 2000;

const NO_REQUEST = deny(
  "no_request",
  "No request from the user is on record for this conversation, and no standing authority covers it.",
);

/** A call to screen, as plain data that can be sent to another process. */
export interface Job extends Omit<ReviewRequest, "installedCap"> {
  /** By name, the caps of the installed Skills that may be in play. */
  installedCaps: ReadonlyMap<string, Permissions | undefined>;
  hasModel: boolean;
  everything: boolean;
}

/** What the rules made of a call. With no `ruling`, the model decides. */
export type Screening = Omit<ReviewResult, "ruling" | "by"> & { ruling?: ToolVerdict };

export function screen(job: Job): { needs: Need[] } | Screening {
  const { call, authority, history, findings, snapshots, hasModel } = job;
  const { wanted, exceeded, unclearInputs, ...analysis } = analyse(call, job.paths, findings, history.made);
  const folders = [...new Set([...job.paths.skills, ...skillsTouchedBy(analysis)])];
  const needs: Need[] = [
    ...[...wanted].map(([path, want]) => ({ path, want })),
    ...folders
      .filter((path) => !snapshots.has(path) && (hasModel || history.skills[path] === undefined))
      .map((path) => ({ path, want: "skill" as const })),
  ];
  if (needs.length > 0 && findings.size + needs.length <= MAX_FINDINGS) return { needs };

  const skills = { ...history.skills };
  for (const [folder, snapshot] of snapshots) {
    if (folders.includes(folder) && snapshot.files.length > 0) skills[folder] ??= permissionsOf(snapshot) ?? null;
  }
  const setting = { ...job.paths, skills: Object.keys(skills) };
  const ruled = (ruling: ToolVerdict | undefined, unjudged = false): Screening => ({
    ruling,
    unjudged,
    analysis,
    skills,
  });

  const refusal = touchesSkillguard(call, analysis, setting) ?? capRefusal(analysis, skills, setting, job);
  if (refusal || !authority) return ruled(refusal ?? NO_REQUEST);
  if (needs.length > 0) return ruled(overLimit(`touches more than the limit of ${MAX_FINDINGS} files`));
  if (exceeded) return ruled(overLimit(exceeded), true);

  const plain = job.everything ? undefined : plainRead(analysis, setting);
  if (plain) return ruled(plain);
  if (!hasModel) {
    const ruling = containment(analysis);
    return ruled(ruling, ruling.decision === "deny");
  }
  const reserved = beyondModel(call, analysis, unclearInputs, setting);
  if (reserved) return ruled(reserved, reserved.reason_code !== "protected");
  const [oversize] = analysis.oversize;
  if (oversize === undefined) return ruled(undefined);
  const limits = "256 KiB for one script and 300,000 characters for all";
  return ruled(overLimit(`runs ${oversize}, which is over the limit of ${limits}`));
}

/** A Skill is in play once its instructions are read or one of its scripts is run. */
function skillsTouchedBy({ parts, inspected }: Analysis): string[] {
  const read = parts.flatMap(({ effects }) =>
    effects
      .filter(({ kind }) => kind === "read")
      .map(({ target }) => (couldBe(baseName(target), "SKILL.md") ? parentOf(target) : undefined)),
  );
  const run = [...inspected.keys()].map((path) => /^(.*\/skills\/[^/]+)\//.exec(path)?.[1]);
  return [...read, ...run]
    .filter((folder) => folder !== undefined)
    .filter((folder) => isExact(folder) && !isGlob(folder) && !folder.includes("<"));
}

function capRefusal(
  analysis: Analysis,
  skills: ReviewResult["skills"],
  setting: HostPaths,
  { installedCaps }: Job,
): ToolVerdict | undefined {
  return (
    Object.entries(skills)
      .flatMap(([folder, own]) =>
        [own, installedCaps.get(baseName(folder))].map((cap) => cap && exceedsCap(analysis, folder, cap, setting)),
      )
      .find(Boolean) ?? undefined
  );
}
