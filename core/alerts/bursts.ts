// Turns many blocks of one principal into one alert.
import type { Alert } from "../audit/alert.ts";
import type { AuditEntry } from "../audit/events.ts";
import { isBlock } from "../audit/summary.ts";
import { deviceIn, labelledAction } from "../base/labels.ts";
import { formatExactDuration, MINUTE, type Seconds } from "../base/time.ts";
import type { Config } from "../config/resolve.ts";
import { findVerb } from "../devices/verbs.ts";
import { isWayIn, rulesAbout } from "./priority.ts";
import { BURST_ROLES } from "./subjects.ts";

const DEFAULT_COUNT = 10;
const DEFAULT_WITHIN: Seconds = 5 * MINUTE;

/** Something that a principal tried, and that the gateway stopped. */
export interface Block {
  principal: string;
  /** The action, if it was a command to a device. */
  action?: string;
}

/** Returns the block that an audit row records. A dry run is no block, and nor is a call that only waits for an owner. */
export function blockIn(entry: AuditEntry): Block | undefined {
  switch (entry.kind) {
    case "decision":
      return isBlock(entry) ? { principal: entry.actor, action: entry.action } : undefined;
    case "claim":
      return isBlock(entry) ? { principal: entry.requester_id, action: entry.action } : undefined;
    case "review": {
      const isDenied = entry.decision === "deny" && !entry.observed && entry.reason_code !== "held";
      return isDenied ? { principal: entry.actor } : undefined;
    }
    case "forbidden":
      return { principal: entry.actor };
    default:
      return undefined;
  }
}

interface Tally {
  /** The latest blocks: no more of them than make a burst. */
  recent: { action?: string; at: Seconds }[];
  /** The burst that has been announced. It is over once the blocks have been too few for a whole window. */
  burst?: { isHigh: boolean; lastFullAt: Seconds };
}

/** Counts a block, and returns an alert if that block begins a burst, or takes a lesser burst to a door. */
export type CountBlock = (block: Block, config: Config, now: Seconds) => Alert | undefined;

export function createBlockCounter(): CountBlock {
  const tallies = new Map<string, Tally>();

  return ({ principal, action: asked }, config, now) => {
    const role = config.principals.get(principal)?.role;
    if (role === undefined || !BURST_ROLES.includes(role)) return undefined;

    // An action that the home does not have is an agent's own text, which must not reach an owner's phone.
    const action = asked !== undefined && typeof findVerb(config.devices, asked) !== "string" ? asked : undefined;
    const { count, within } = thresholdFor(principal, config);
    const tally = tallies.get(principal) ?? { recent: [] };
    tallies.set(principal, tally);
    tally.recent = [...tally.recent, { action, at: now }].slice(-count).filter(({ at }) => now - at < within);
    if (tally.burst && now - tally.burst.lastFullAt >= within) tally.burst = undefined;
    if (tally.recent.length < count) return undefined;

    const isAtDoor = (tried?: string) => {
      const device = deviceIn(tried ?? "", config.devices);
      return device !== undefined && isWayIn(device);
    };
    const actions = [...new Set(tally.recent.map((block) => block.action))];
    const known = tally.burst;
    const isHigh = known ? known.isHigh || actions.some(isAtDoor) : actions.some((tried) => !tried || isAtDoor(tried));
    tally.burst = { isHigh, lastFullAt: now };
    if (known?.isHigh === isHigh) return undefined;

    const worst = actions.find(isAtDoor) ?? actions.find((tried) => tried !== undefined);
    const tried = worst ? `. It tried ${labelledAction(worst, deviceIn(worst, config.devices))}` : "";
    const nextStep =
      role === "agent"
        ? `To stop it: skillguard suspend ${principal}`
        : `To see why: skillguard audit list --actor ${principal}`;
    const reason = `${principal} was blocked ${count} times within ${formatExactDuration(within)}${tried}. ${nextStep}`;
    return { cause: "burst", subject: principal, reason, priority: isHigh ? "high" : "normal" };
  };
}

function thresholdFor(principal: string, config: Config): { count: number; within: Seconds } {
  const rules = rulesAbout({ cause: "burst", subject: principal }, config);
  const { count = DEFAULT_COUNT, within = DEFAULT_WITHIN } =
    rules.find(({ when }) => when.count ?? when.within)?.when ?? {};
  return { count, within };
}
