// Has each Skill scanned in a worker, and keeps the report by the digest of the Skill's files.
import { setBounded } from "../../core/base/bounded-map.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import type { Seconds } from "../../core/base/time.ts";
import type { LinesByFile } from "../../core/clean/index.ts";
import { type SkillReport, UNSCANNED } from "../../core/clean/report.ts";
import type { Need, ReviewRequest } from "../../core/ports/reviewer.ts";
import { isInstructions } from "../../core/review/instructions.ts";
import { digestOfContents, type SkillContents } from "../../core/review/skill-contents.ts";
import type { Pool } from "./workers/pool.ts";
import type { ScanJob, ScanResult } from "./workers/protocol.ts";

const MAX_REPORTS = 500;
/** How long a scan may wait behind the host's other calls. */
const QUEUE_TIMEOUT: Seconds = 30;
/** The first scan of a Skill is part of a review, which should take under a second. */
const QUICK_LIMIT: Seconds = 0.6;
const FULL_LIMIT: Seconds = 3;
/** The queue of the scans that no call waits for. No host can have this name. */
const BACKGROUND = "(background)";

const FAILED: ScanResult = { ...UNSCANNED, isCut: true };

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

  async function scan(job: Omit<ScanJob, "timeout">): Promise<ScanResult> {
    // A Skill that breaks the scanner, or exhausts it, must not pass for clean.
    const result = await inWorker({ ...job, timeout: QUEUE_TIMEOUT }, stopping).catch(() => FAILED);
    if (!("refusal" in result)) return result;
    if (result.refusal.reason_code === "evidence_too_large") return FAILED;
    throw new SkillguardError("unavailable", result.refusal.reason);
  }

  /**
   * Scans a Skill again while no call waits, because the first scan ran out of time or failed. The new report counts from
   * the next call that uses the Skill.
   */
  async function finish(contents: SkillContents, digest: string): Promise<void> {
    const report = await scan({ host: BACKGROUND, contents, limit: FULL_LIMIT });
    if (report !== FAILED) setBounded(byDigest, digest, Promise.resolve({ ...report, digest }), MAX_REPORTS);
  }

  function add(host: string, contents: SkillContents): Promise<ScannedSkill> {
    const digest = digestOfContents(contents);
    const known = byDigest.get(digest);
    if (known !== undefined) return known;
    const scanning = scan({ host, contents, limit: QUICK_LIMIT }).then((report) => ({ ...report, digest }));
    setBounded(byDigest, digest, scanning, MAX_REPORTS);
    scanning.then(({ isCut }) => (isCut ? finish(contents, digest) : undefined)).catch(() => byDigest.delete(digest));
    return scanning;
  }

  return {
    add,
    run: (host, contents, marked) => scan({ host, contents, marked, limit: FULL_LIMIT }),
    async of({ host, snapshots }) {
      const reports = new Map<string, ScannedSkill>();
      const needs: Need[] = [];
      for (const [path, { digest, files, omitted }] of snapshots) {
        if (digest === undefined && !files.some((file) => isInstructions(file.path))) continue;
        // A 0.1.0 host gives no digest and can send no more, so its snapshot is scanned. No acceptance covers part of one.
        const contents: SkillContents = omitted > 0 ? { files, unlisted: true } : { files };
        const report = await (digest === undefined ? add(host, contents) : byDigest.get(digest));
        if (report) reports.set(path, report);
        else needs.push({ path, want: "scan" });
      }
      return needs.length > 0 ? { needs } : reports;
    },
  };
}
