// What a conversation carries from one call to the next: the user's requests, recent calls, Skills and new files.
import type { ToolCall } from "../effects/tools/index.ts";
import type { CallHistory, ReviewResult } from "../ports/reviewer.ts";
import { type FlaggedSkill, withScan } from "./flagged.ts";
import type { Authority } from "./prompts.ts";

const RECENT_CALLS = 8;
const PREVIEW_CHARACTERS = 400;
const MADE_PATHS = 200;
const NEW_HOSTS = 200;
const SUBAGENTS = 200;
const REQUEST_CHARACTERS = 16_000;

export const NO_HISTORY: CallHistory = { skills: {}, recent: [], made: [] };

/** Returns the start of a call's parameters, with a note of how much was left out. */
export function preview({ params }: ToolCall, length = PREVIEW_CHARACTERS): string {
  const text = JSON.stringify(params);
  return text.length > length ? `${text.slice(0, length)} … and ${text.length - length} more characters` : text;
}

/** Returns the history with this call added. A call that does not run has read no Skill and made no file. */
export function remember(history: CallHistory, call: ToolCall, review: ReviewResult, runs: boolean): CallHistory {
  const { skills, scanned = [], analysis } = review;
  const latest = { tool: call.tool, params: preview(call), decision: review.verdict.decision };
  const recent = [...history.recent, latest].slice(-RECENT_CALLS);
  if (!runs) return { ...history, recent };
  const made = analysis.made.slice(-MADE_PATHS);
  const newHosts = analysis.newHosts?.slice(-NEW_HOSTS) ?? history.newHosts;
  const flagged = scanned.reduce(withScan, history.flagged ?? []);
  const next = { ...history, recent, skills: { ...history.skills, ...skills }, flagged, made, newHosts };
  const { name } = call.params;
  return analysis.action === "delegate" && typeof name === "string" ? withSubagent(next, name.slice(0, 512)) : next;
}

/** Returns the history with which a sub-agent starts a task. It keeps its own Skills, and gains its parent's. */
export function inherit(own: CallHistory, parent: CallHistory): CallHistory {
  return { ...NO_HISTORY, skills: { ...own.skills, ...parent.skills }, flagged: flaggedInEither(own, parent) };
}

/** Lists the flagged Skills of a sub-agent and of a conversation above it, each version once. */
export function flaggedInEither(own: CallHistory, { flagged: inherited = [] }: CallHistory): FlaggedSkill[] {
  const isInherited = (one: FlaggedSkill) =>
    inherited.some(({ folder, digest }) => folder === one.folder && digest === one.digest);
  return [...inherited, ...(own.flagged ?? []).filter((one) => !isInherited(one))];
}

/** Returns the history with a sub-agent's name or id added. */
export const withSubagent = (history: CallHistory, name: string): CallHistory => ({
  ...history,
  subagents: [...new Set([...(history.subagents ?? []), name])].slice(-SUBAGENTS),
});

/**
 * Adds a request from the user to the earlier ones, since a follow-up means nothing alone. If they do not all fit, the
 * latest is kept, then the first, and then as many between as fit.
 */
export function withRequest(authority: Authority | undefined, text: string): Authority {
  const requests = [...(authority?.requests ?? []), text];
  let omitted = authority?.omitted ?? 0;
  for (; requests.length > 1 && requests.join("").length > REQUEST_CHARACTERS; omitted++) {
    const firstFits = (requests[0]?.length ?? 0) + text.length <= REQUEST_CHARACTERS;
    requests.splice(firstFits ? 1 : 0, 1);
  }
  return { requests, omitted };
}
