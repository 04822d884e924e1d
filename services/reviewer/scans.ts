// Has each Skill scanned in a worker, once, and keeps the report by the digest of the Skill's files.
import { setBounded } from "../../core/base/bounded-map.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import type { LinesByFile } from "../../core/clean/index.ts";
import { type SkillReport, UNSCANNED } from "../../core/clean/report.ts";
import type { Need, ReviewRequest } from "../../core/ports/reviewer.ts";
import { digestOfContents, type SkillContents } from "../../core/review/skill-contents.ts";
import type { Pool } from "./workers/pool.ts";

const MAX_REPORTS = 500;
/** How long a scan may wait behind the host's other calls. */
const QUEUE_TIMEOUT = 30;

export interface ScannedSkill extends SkillReport {
  digest: string;
}

export interface Scans {
  /** Scans a Skill, unless one with the same digest has been scanned. The digest is worked out here. */
  add(host: string, contents: SkillContents): Promise<ScannedSkill>;
  /** Scans files without keeping the report. */
  run(host: string, contents: SkillContents, marked?: LinesByFile): Promise<SkillReport>;
  /** Returns the report on each Skill in a request, by folder, or else asks for the files of those that are new. */
  of(request: ReviewRequest): Promise<{ needs: Need[] } | Map<string, ScannedSkill>>;
}

export function createScans(inWorker: Pool, stopping: AbortSignal): Scans {
  const byDigest = new Map<string, Promise<ScannedSkill>>();

  async function run(host: string, contents: SkillContents, marked?: LinesByFile): Promise<SkillReport> {
    // A Skill that breaks the scanner, or exhausts it, must not pass for clean.
    const result = await inWorker({ host, timeout: QUEUE_TIMEOUT, contents, marked }, stopping).catch(() => UNSCANNED);
    if (!("refusal" in result)) return result;
    if (result.refusal.reason_code === "evidence_too_large") return UNSCANNED;
    throw new SkillguardError("unavailable", result.refusal.reason);
  }

  function add(host: string, contents: SkillContents): Promise<ScannedSkill> {
    const digest = digestOfContents(contents);
    const known = byDigest.get(digest);
    if (known !== undefined) return known;
    const scanning = run(host, contents).then((report) => ({ ...report, digest }));
    setBounded(byDigest, digest, scanning, MAX_REPORTS);
    scanning.catch(() => byDigest.delete(digest));
    return scanning;
  }

  return {
    add,
    run,
    async of({ host, snapshots }) {
      const reports = new Map<string, ScannedSkill>();
      const needs: Need[] = [];
      for (const [path, { digest, files }] of snapshots) {
        if (digest === undefined && !files.some((file) => file.path === "SKILL.md")) continue;
        // A 0.1.0 host gives no digest and can send no more, so its snapshot is scanned.
        const report = await (digest === undefined ? add(host, { files }) : byDigest.get(digest));
        if (report) reports.set(path, report);
        else needs.push({ path, want: "scan" });
      }
      return needs.length > 0 ? { needs } : reports;
    },
  };
}
