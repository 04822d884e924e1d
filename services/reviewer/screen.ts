// All of a review that comes before the model: the analysis, and the fixed rules.
// This code reads text that an attacker may have written, so it runs only in a worker process.

import type { ReviewConfig } from "../../core/config/review.ts";
import { MAX_FILES } from "../../core/effects/engine/budget.ts";
import type { HostPaths } from "../../core/effects/engine/path-classes.ts";
import { baseName, couldBe, isExact, isGlob, parentOf } from "../../core/effects/engine/pattern.ts";
import { type Analysis, analyse } from "../../core/effects/index.ts";
import type { Need, ReviewRequest, ReviewResult } from "../../core/ports/reviewer.ts";
import { createPlaces } from "../../core/review/asking/places.ts";
import { partsRequestedBy } from "../../core/review/asking/requested.ts";
import type { Facts, SkillCap } from "../../core/review/facts.ts";
import { type Judgement, judge } from "../../core/review/judge.ts";
import { type Permissions, permissionsOf } from "../../core/review/permissions.ts";
import { shellCallOf } from "../../core/review/shell-call.ts";
import { confines, overLimit } from "../../core/review/verdict.ts";

/** A call to screen, as plain data that can be sent to another process. */
export interface Job extends Omit<ReviewRequest, "installedCap"> {
  /** By name, the caps of the installed Skills that may be in play. */
  installedCaps: ReadonlyMap<string, Permissions | undefined>;
  hasModel: boolean;
  config: Omit<ReviewConfig, "model">;
}

/** What the rules made of a call. */
export type Screening = Judgement & Pick<ReviewResult, "analysis" | "skills">;

/** Analyses a call and applies the fixed rules. It returns `needs` if the host must describe more files first. */
export function screen(job: Job): { needs: Need[] } | Screening {
  const { call, history, fileInfo, snapshots, hasModel, config } = job;
  const shell = shellCallOf(call, job.paths.host);
  const canConfine = confines(job.can, config);
  // A host that confines and has no prompt asks through a hold for an owner.
  const asks = canConfine || job.can.includes("ask");
  const hostPaths: HostPaths = { ...job.paths, confined: canConfine && shell !== undefined, asks };

  const { wanted, exceeded, notUnderstoodInputs, ...seen } = analyse(
    call,
    hostPaths,
    fileInfo,
    history.made,
    history.newHosts,
  );
  const folders = [...new Set([...hostPaths.skills, ...skillsTouchedBy(seen)])];
  const unread = folders.filter((path) => !snapshots.has(path) && (hasModel || history.skills[path] === undefined));
  const needs = [...needsIn(wanted), ...unread.map((path): Need => ({ path, want: "skill" }))];
  const canAskFor = (more: Need[]) => more.length > 0 && fileInfo.size + more.length <= MAX_FILES;
  if (canAskFor(needs)) return { needs };

  const skills = { ...history.skills };
  for (const [folder, snapshot] of snapshots) {
    if (folders.includes(folder) && snapshot.files.length > 0) skills[folder] ??= permissionsOf(snapshot) ?? null;
  }
  const paths = { ...hostPaths, skills: Object.keys(skills) };
  const places = createPlaces(paths, fileInfo);
  const requested = shell && paths.confined ? partsRequestedBy(shell.command, paths, places) : [];
  const analysis = { ...seen, parts: [...seen.parts, ...requested] };
  const facts: Facts = {
    call,
    shell,
    analysis,
    requested,
    exceeded,
    notUnderstoodInputs,
    scriptsOnDisk: new Map([...seen.inspected].filter(([path, text]) => fileInfo.get(path)?.text === text)),
    paths,
    requests: job.authority?.requests,
    caps: capsOf(skills, job),
    servers: job.servers,
    hasModel,
    config,
  };

  // The rules look at files too: those that the request, an owner's rule or a cap names.
  const judgement = judge(facts, places);
  const unseen = [...needs, ...needsIn(places.wanted)];
  if (canAskFor(unseen)) return { needs: unseen };
  if (unseen.length === 0 || isFinalDenial(judgement)) return { ...judgement, analysis, skills };
  return { verdict: overLimit(`touches more than the limit of ${MAX_FILES} files`), analysis, skills };
}

const isFinalDenial = ({ verdict, unjudged }: Judgement) => verdict.decision === "deny" && !unjudged;

const needsIn = (wanted: ReadonlyMap<string, Need["want"]>) =>
  [...wanted].map(([path, want]): Need => ({ path, want }));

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

/** Lists the caps of the Skills in play: the one in each Skill's own folder, and the one that it was installed with. */
function capsOf(skills: ReviewResult["skills"], { installedCaps }: Job): SkillCap[] {
  return Object.entries(skills).flatMap(([skill, own]) =>
    [own, installedCaps.get(baseName(skill))].flatMap((cap) => (cap ? { skill, cap } : [])),
  );
}
