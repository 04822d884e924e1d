// All of a review that comes before the model: the analysis, and the fixed rules.
// This code reads text that an attacker may have written, so it runs only in a worker process.

import { type DocumentRead, documentsShownBy } from "../../core/clean/reads.ts";
import type { ReviewConfig } from "../../core/config/review.ts";
import { MAX_FILES } from "../../core/effects/engine/budget.ts";
import type { HostPaths } from "../../core/effects/engine/path-classes.ts";
import { baseName } from "../../core/effects/engine/pattern.ts";
import { createVirtualFs, type FileInfo } from "../../core/effects/engine/virtual-fs.ts";
import { analyse } from "../../core/effects/index.ts";
import type { Need, ReviewRequest, ReviewResult } from "../../core/ports/reviewer.ts";
import { createPlaces } from "../../core/review/asking/places.ts";
import { partsRequestedBy } from "../../core/review/asking/requested.ts";
import type { Facts, SkillCap } from "../../core/review/facts.ts";
import { withScan } from "../../core/review/flagged.ts";
import { type Judgement, judge } from "../../core/review/judge.ts";
import { type Permissions, permissionsOf } from "../../core/review/permissions.ts";
import { shellCallOf } from "../../core/review/shell-call.ts";
import { confines, deny, overLimit } from "../../core/review/verdict.ts";
import type { ScannedSkill } from "./scans.ts";
import { MAX_SKILLS_BY_PATTERN, skillsMatchedBy, skillsToRead, skillsTouchedBy } from "./skills-in-play.ts";

/** A call to screen, as plain data that can be sent to another process. */
export interface Job extends Omit<ReviewRequest, "installedCap"> {
  /** By name, the caps of the installed Skills that may be in play. */
  installedCaps: ReadonlyMap<string, Permissions | undefined>;
  /** By folder, the report on each Skill that has a snapshot. */
  reports: ReadonlyMap<string, ScannedSkill>;
  hasModel: boolean;
  config: Omit<ReviewConfig, "model">;
}

/** What the rules made of a call. */
export interface Screening extends Judgement, Pick<ReviewResult, "analysis" | "skills" | "scanned"> {
  /** The documents that the call would show, and that must be cleaned first. */
  toClean?: DocumentRead[];
}

const TOO_MANY_SKILLS = deny(
  "skill_finding",
  `The call prints more than ${MAX_SKILLS_BY_PATTERN} Skills at once, which is too many to scan. Choose among them with grep or a plain head, and read those that you need by name.`,
);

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
  const disk = createVirtualFs(fileInfo, []);
  const matched = skillsMatchedBy(seen, disk);
  if (matched.length > MAX_SKILLS_BY_PATTERN)
    return { verdict: TOO_MANY_SKILLS, analysis: seen, skills: history.skills };
  const folders = [...new Set([...hostPaths.skills, ...skillsTouchedBy(seen), ...matched])];
  const unread = skillsToRead(folders, seen, job).filter((path) => !snapshots.has(path));
  const needs = [...needsIn(wanted), ...needsIn(disk.wanted), ...unread.map((path): Need => ({ path, want: "skill" }))];
  const canAskFor = (more: Need[]) => more.length > 0 && fileInfo.size + more.length <= MAX_FILES;
  if (canAskFor(needs)) return { needs };

  const skills = { ...history.skills };
  for (const [folder, snapshot] of snapshots) {
    if (folders.includes(folder) && snapshot.files.length > 0) skills[folder] ??= permissionsOf(snapshot) ?? null;
  }
  const reports = [...job.reports].filter(([folder]) => folders.includes(folder));
  const scanned = reports.map(([folder, { digest, flags }]) => ({ folder, digest, flags }));
  const isUnaccepted = ({ digest }: { digest: string }) => !job.accepted.has(digest);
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
    flagged: scanned.reduce(withScan, history.flagged ?? []).filter(isUnaccepted),
    servers: job.servers,
    hasModel,
    config,
  };

  // The rules look at files too: those that the request, an owner's rule or a cap names.
  const judgement = judge(facts, places);
  const cleans = config.clean_skills && config.mode === "enforce" && !isFinalDenial(judgement);
  const toClean = cleans ? documentsShownBy(facts, new Map(reports.filter(([, report]) => isUnaccepted(report)))) : [];
  const texts = toClean.map(({ folder, file }): Need => ({ path: `${folder}/${file}`, want: "content" }));
  const unseen = [...needs, ...needsIn(places.wanted), ...texts.filter(({ path }) => lacksText(fileInfo.get(path)))];
  if (canAskFor(unseen)) return { needs: unseen };
  if (unseen.length === 0 || isFinalDenial(judgement)) return { ...judgement, analysis, skills, scanned, toClean };
  return { verdict: overLimit(`touches more than the limit of ${MAX_FILES} files`), analysis, skills };
}

const isFinalDenial = ({ verdict, unjudged }: Judgement) => verdict.decision === "deny" && !unjudged;

const lacksText = (info?: FileInfo) => !info || (info.kind === "file" && (info.text ?? info.unreadable) === undefined);

const needsIn = (wanted: ReadonlyMap<string, Need["want"]>) =>
  [...wanted].map(([path, want]): Need => ({ path, want }));

/** Lists the caps of the Skills in play: the one in each Skill's own folder, and the one that it was installed with. */
function capsOf(skills: ReviewResult["skills"], { installedCaps }: Job): SkillCap[] {
  return Object.entries(skills).flatMap(([skill, own]) =>
    [own, installedCaps.get(baseName(skill))].flatMap((cap) => (cap ? { skill, cap } : [])),
  );
}
