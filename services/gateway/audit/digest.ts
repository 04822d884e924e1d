// Reads a period of the audit trail into a digest. The command line runs this too, when no gateway is running.

import { periodOf } from "../../../core/audit/period.ts";
import { formatTime, timezoneName } from "../../../core/base/dates.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { DAY, type Instant } from "../../../core/base/time.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { createDigestBuilder } from "../../../core/digest/index.ts";
import type { PresentState } from "../../../core/digest/present.ts";
import type { AuditLog } from "../../../core/ports/store.ts";
import type { Digest } from "../../../core/protocol/operations/digest.ts";
import type { Parsed } from "../../../core/protocol/operations/index.ts";
import { storedRange, walk } from "./scan.ts";

export interface DigestSources {
  audit: AuditLog;
  config: Config;
  now: Instant;
  /** It is read only for a period that lasts until now. */
  present?(): PresentState;
  signal?: AbortSignal;
}

export async function readDigest(query: Parsed<"digest">, sources: DigestSources): Promise<Digest> {
  const { audit, config, now, present, signal } = sources;
  const timezone = timezoneName(config.timezone);
  const asked = periodOf(query, timezone, now);
  const end = asked.until !== undefined && asked.until < now ? asked.until : undefined;
  const since = asked.since ?? (end ?? now) - DAY;
  if (since > now)
    throw new SkillguardError(
      "invalid",
      `since (${formatTime(since, timezone)}) is in the future. Give an earlier time`,
    );

  const builder = createDigestBuilder(config, since, end ?? now);
  for await (const { timeline } of walk(audit, { since, until: end }, storedRange(audit))) {
    signal?.throwIfAborted();
    if (timeline) builder.add(timeline);
  }
  return builder.finish(end === undefined ? present?.() : undefined);
}
