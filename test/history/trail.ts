// An audit trail in a real store, with no gateway, and the rows to fill it with.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { parseAs } from "../../core/input/validate.ts";
import { OPERATIONS } from "../../core/protocol/operations/index.ts";
import { searchAudit } from "../../services/gateway/audit/search.ts";
import { openStore } from "../../services/store/index.ts";
import { UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";

export const NOW = Date.parse("2027-03-05T12:00:00Z") / 1000;

/** Appends events to a store. An event may carry its own time, as `at`. */
export function append(store, events) {
  return store.transaction("lazy", () => events.map(({ at = NOW, ...event }) => store.audit.append(event, at)));
}

export function trailOf(events, config = undefined) {
  const store = openStore(join(folder(), "store"));
  onTestFinished(store.close);
  const search = (query) =>
    searchAudit(parseAs(OPERATIONS["audit.search"].input, query, "query"), { audit: store.audit, config, now: NOW });
  return { store, search, rows: append(store, events) };
}

const REASON = [{ id: "lease", reason: "the lease was revoked" }];

/** The rows of a command that ends in this way. */
export function commandRows(end, { sender = "porter", origin = sender, id = "t", action = UNLOCK } = {}) {
  const sent = { kind: "decision", actor: sender, id, type: "command", task_id: id, action, origin_id: origin };
  const about = { requester_id: sender, task_id: id, action };
  const decision = (verdict, more = {}) => ({ ...sent, decision: verdict, failed: [], ...more });
  const claim = (failed) => ({ kind: "claim", actor: "house", ...about, granted: failed.length === 0, failed });
  const outcome = (name, reason) => ({ kind: "outcome", actor: "house", ...about, outcome: name, reason, seconds: 1 });
  const held = [decision("hold"), { kind: "held", actor: sender, approval_id: id, task_id: id, action, expires_at: 0 }];
  const answer = (approved) => ({ kind: "approval", actor: "owner", ...about, approval_id: id, approved, failed: [] });
  return {
    confirmed: [decision("allow"), claim([]), outcome("confirmed")],
    jammed: [decision("allow"), claim([]), outcome("failed", "the lock is jammed")],
    refused: [decision("allow"), claim(REASON), outcome("refused")],
    undelivered: [decision("allow"), { kind: "undelivered", actor: sender, id, task_id: id, action, failed: REASON }],
    blocked: [decision("block", { failed: REASON })],
    tried: [decision("allow", { dry_run: true })],
    approved: [...held, answer(true), claim([]), outcome("confirmed")],
    rejected: [...held, answer(false), outcome("refused")],
    unanswered: [...held, outcome("expired")],
  }[end];
}

/** The rows of a tool call with this verdict, which the sandbox stops `stops` times. */
export function callRows(decision, { session = "s", stops = 0 } = {}) {
  const about = { actor: "coder", session, call_id: "call_0", tool: "exec" };
  const stop = { kind: "sandbox_stop", ...about, stopped: [{ kind: "path", target: "/etc" }] };
  return [
    { kind: "review", ...about, decision, reason_code: "rules", reason: "", params: "ls", effects: [], by: "rules" },
    ...Array(stops).fill(stop),
    ...(decision === "deny" ? [] : [{ kind: "tool_result", ...about, outcome: "ran" }]),
  ];
}

export const manyCommands = (count) =>
  Array.from({ length: count }, (_, index) => commandRows("confirmed", { id: `t-${index}` })).flat();
