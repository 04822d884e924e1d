// Answers `audit.search`, one page at a time. The command line runs this too, when no gateway is running.
import type { TimelineFilter } from "../../../core/audit/filter.ts";
import { periodOf } from "../../../core/audit/period.ts";
import { summarise } from "../../../core/audit/summary.ts";
import { authorityOf, statusOf, type Timeline } from "../../../core/audit/timeline.ts";
import { timezoneName } from "../../../core/base/dates.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Instant } from "../../../core/base/time.ts";
import type { Config } from "../../../core/config/resolve.ts";
import type { AuditLog } from "../../../core/ports/store.ts";
import { GATEWAY, SKILL_SENDER } from "../../../core/protocol/names.ts";
import type { Output, Parsed } from "../../../core/protocol/operations/index.ts";
import { storedRange, walk } from "./scan.ts";

type Query = Parsed<"audit.search">;
type Page = Output<"audit.search">;

/** A page ends after this long, even if it is empty. A search therefore ends soon after its client has gone away. */
const PAGE_MS = 250;
/** A page ends once its JSON is this long, because the answer is written out without yielding. */
const PAGE_LENGTH = 128 * 1024;

interface SearchContext {
  audit: AuditLog;
  /** Undefined if the config cannot be read. Times are then in this machine's timezone, and there are no groups. */
  config: Config | undefined;
  now: Instant;
}

export async function searchAudit(query: Query, { audit, config, now }: SearchContext): Promise<Page> {
  const timezone = timezoneName(config?.timezone);
  const period = periodOf(query, timezone, now);
  const devices = query.device === undefined ? undefined : (config?.groups.get(query.device) ?? [query.device]);
  const filter: TimelineFilter = { ...query, ...period, devices, kinds: query.kind && [query.kind].flat() };
  const wording = { timezone, labelOf: (device: string) => config?.devices.get(device)?.label };

  const stored = storedRange(audit);
  const after = Math.max(query.after ?? 0, stored.after);
  const before = Math.min(query.before ?? Infinity, stored.before);
  const newestFirst = query.after === undefined;
  const page: Page = { timelines: [], range: { after, before }, timezone, hint: hintFor(query, config) };

  const deadline = performance.now() + PAGE_MS;
  let length = 0;
  let reached: number | undefined;
  for await (const { seq, timeline } of walk(audit, filter, { after, before, newestFirst, wording })) {
    if (timeline) {
      const view = viewOf(timeline, timezone);
      page.timelines.push(view);
      length += JSON.stringify(view).length;
    }
    if (page.timelines.length < query.limit && length < PAGE_LENGTH && performance.now() < deadline) continue;
    reached = seq;
    break;
  }

  // Rows that were pruned during the walk may have been missed, so the page does not claim to cover them.
  page.range.after = Math.max(after, storedRange(audit).after);
  if (reached === undefined || reached === (newestFirst ? after + 1 : before - 1)) return page;
  return newestFirst
    ? { ...page, range: { after: reached - 1, before }, next: { ...query, ...period, before: reached } }
    : { ...page, range: { ...page.range, before: reached + 1 }, next: { ...query, ...period, after: reached, before } };
}

function viewOf(timeline: Timeline, timezone: string): Page["timelines"][number] {
  const rows = timeline.map((row) => ({ row, summary: summarise(row, timezone) }));
  return { rows, status: statusOf(timeline), ...authorityOf(timeline) };
}

/** Points out a name that may be mistyped. That is no error, because the audit trail outlives devices and agents. */
function hintFor({ device, agent, actor = agent }: Query, config: Config | undefined): string | undefined {
  if (!config) return "skillguard.yaml could not be read, so no group is known. Run skillguard doctor";
  const devices = [config.devices, config.groups, config.sensors, config.facts].flatMap((map) => [...map.keys()]);
  if (device !== undefined && !devices.includes(device)) return unknownNameMessage("device", device, devices);
  const actors = [...config.principals.keys(), GATEWAY];
  if (actor === undefined || actor.startsWith(SKILL_SENDER) || actors.includes(actor)) return undefined;
  return unknownNameMessage("principal", actor, actors);
}
