// All of a review that comes before the model: the analysis, and the fixed rules.
// This code reads text that an attacker may have written, so it runs only in a worker process.

import type { HostPaths } from "../../core/effects/engine/path-classes.ts";
import { baseName, couldBe, isExact, isGlob, parentOf } from "../../core/effects/engine/pattern.ts";
import { type Analysis, analyse } from "../../core/effects/index.ts";
import type { Need, ReviewRequest, ReviewResult } from "../../core/ports/reviewer.ts";
import { type Permissions, permissionsOf } from "../../core/review/permissions.ts";
import { beyondModel } from "../../core/review/reserved.ts";
import { containment, exceedsCap, plainRead, touchesSkillguard } from "../../core/review/rules.ts";
import { deny, overLimit, type ToolVerdict } from "../../core/review/verdict.ts";

const MAX_FILES = 2000;

const NO_REQUEST = deny(
  "no_request",
  "No request from the user is on record for this conversation, and no standing authority covers it.",
);

/** A call to screen, as plain data that can be sent to another process. */
export interface Job extends Omit<ReviewRequest, "installedCap"> {
  /** By name, the caps of the installed Skills that may be in play. */
  installedCaps: ReadonlyMap<string, Permissions | undefined>;
  hasModel: boolean;
  /** The config asks for the model to judge plain reads too. */
  everything: boolean;
}

/** What the rules made of a call. With no `verdict`, the model decides. */
export type Screening = Pick<ReviewResult, "unjudged" | "analysis" | "skills"> & { verdict?: ToolVerdict };

/**
 * Analyses a call and applies the fixed rules in order. It returns `needs` if the host must describe more files first.
 */
export function screen(job: Job): { needs: Need[] } | Screening {
  const { call, authority, history, fileInfo, snapshots, hasModel } = job;
  const { wanted, exceeded, notUnderstoodInputs, ...analysis } = analyse(call, job.paths, fileInfo, history.made);
  const folders = [...new Set([...job.paths.skills, ...skillsTouchedBy(analysis)])];
  const needs: Need[] = [
    ...[...wanted].map(([path, want]) => ({ path, want })),
    ...folders
      .filter((path) => !snapshots.has(path) && (hasModel || history.skills[path] === undefined))
      .map((path) => ({ path, want: "skill" as const })),
  ];
  if (needs.length > 0 && fileInfo.size + needs.length <= MAX_FILES) return { needs };

  const skills = { ...history.skills };
  for (const [folder, snapshot] of snapshots) {
    if (folders.includes(folder) && snapshot.files.length > 0) skills[folder] ??= permissionsOf(snapshot) ?? null;
  }
  const paths = { ...job.paths, skills: Object.keys(skills) };
  const result = (verdict: ToolVerdict | undefined, unjudged = false): Screening => ({
    verdict,
    unjudged,
    analysis,
    skills,
  });

  const refusal = touchesSkillguard(call, analysis, paths) ?? capRefusal(analysis, skills, paths, job);
  if (refusal || !authority) return result(refusal ?? NO_REQUEST);
  if (needs.length > 0) return result(overLimit(`touches more than the limit of ${MAX_FILES} files`));
  if (exceeded) return result(overLimit(exceeded), true);

  const plain = job.everything ? undefined : plainRead(analysis, paths);
  if (plain) return result(plain);
  if (!hasModel) {
    const verdict = containment(analysis);
    return result(verdict, verdict.decision === "deny");
  }
  const reserved = beyondModel(call, analysis, notUnderstoodInputs, paths);
  if (reserved) return result(reserved, reserved.reason_code !== "protected");
  const [oversize] = analysis.oversize;
  if (oversize === undefined) return result(undefined);
  const limits = "256 KiB for one script and 300,000 characters for all";
  return result(overLimit(`runs ${oversize}, which is over the limit of ${limits}`));
}

/**
 * Returns the folders of the Skills that a call puts in play, by reading their instructions or running their scripts.
 */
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

/** Denies a call that exceeds the cap of any Skill in play, either in its own folder or as it was installed. */
function capRefusal(
  analysis: Analysis,
  skills: ReviewResult["skills"],
  paths: HostPaths,
  { installedCaps }: Job,
): ToolVerdict | undefined {
  return (
    Object.entries(skills)
      .flatMap(([folder, own]) =>
        [own, installedCaps.get(baseName(folder))].map((cap) => cap && exceedsCap(analysis, folder, cap, paths)),
      )
      .find(Boolean) ?? undefined
  );
}
