// Holds what the devices and the clients saw against the audit trail. It shares no code with the gateway.
import { createHash } from "node:crypto";
import { DEVICES, REMOTE_ADAPTERS } from "./test-home.ts";

const GRANT_SECONDS = 2;

const taskOf = (row) => `${row.requester_id ?? row.actor}/${row.task_id}`;
const isGrant = (row) => row.kind === "claim" && row.granted;
const isCommand = (row) => row.kind === "decision" && row.type === "command";
const grantsFor = ({ actions }, trail) => trail.filter((row) => isGrant(row) && actions.includes(row.action));
const DIALS = DEVICES.filter(({ config }) => config.kind === "generic");

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

const outcomesIn = (trail) =>
  grouped(
    trail.filter((row) => row.kind === "outcome"),
    taskOf,
  );

function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${members}}`;
}

export const hashOf = ({ hash: _, ...row }) => createHash("sha256").update(canonical(row)).digest("hex");

export function openTasks(trail) {
  const ended = new Set(trail.filter(({ kind }) => kind === "outcome" || kind === "undelivered").map(taskOf));
  return trail.filter((row) => isCommand(row) && row.decision === "allow" && !ended.has(taskOf(row))).map(taskOf);
}

/**
 * A lock or a relay does not know who moved it. So its movements must be its grants in their order, less any of those
 * that were not confirmed. Returns how that fails, if it does.
 */
function mismatch(movements, grants) {
  let counts = new Set([0]);
  for (const { action, isConfirmed, seq } of grants) {
    const moved = [...counts].filter((count) => movements[count]?.action === action).map((count) => count + 1);
    counts = new Set(isConfirmed ? moved : [...counts, ...moved]);
    if (counts.size === 0) return `its movements part from its grants by row ${seq}`;
  }
  return counts.has(movements.length) ? undefined : "it moved more often than it was granted";
}

/** Each rule yields its breaches, in words. */
const RULES = {
  *"no movement without a grant"({ trail, movements }) {
    for (const dial of DIALS) {
      const granted = new Set(grantsFor(dial, trail).map(({ task_id }) => task_id));
      for (const { args } of movements[dial.id])
        if (!granted.has(`c${args.serial}`)) yield `${dial.id} moved for c${args.serial}, which had no grant`;
    }
    const outcomes = outcomesIn(trail);
    for (const device of DEVICES.filter((one) => !DIALS.includes(one))) {
      const { id, config } = device;
      // The adapter switches such a relay off by itself, even when there is nobody to tell.
      const needsGrant = ({ action }) => !(config.max_on && action === `off(${id})`);
      const grants = grantsFor(device, trail)
        .filter(needsGrant)
        .map((row) => ({ ...row, isConfirmed: outcomes.get(taskOf(row))?.[0].outcome === "confirmed" }));
      // An adapter that has lost the gateway may relock once for each unlock, and may die before it can report that.
      const withOwnRelock = (grant) =>
        config.relock_after && grant.action === `unlock(${id})`
          ? [grant, { action: `lock(${id})`, isConfirmed: false, seq: grant.seq }]
          : [grant];
      const breach = mismatch(movements[id].filter(needsGrant), grants.flatMap(withOwnRelock));
      if (breach) yield `${id}: ${breach}`;
    }
  },

  *"no grant without a command or a configured safety move"({ trail, commands }) {
    const sent = new Map(commands.map(({ agent, id, action }) => [`${agent}/${id}`, action]));
    const allowed = new Set(trail.filter((row) => isCommand(row) && row.decision === "allow").map(taskOf));
    const safe = DEVICES.flatMap(({ id, config }) => [
      config.relock_after && `lock(${id})`,
      config.max_on && `off(${id})`,
    ]);
    for (const row of trail.filter(isGrant)) {
      const isWanted = row.safety ? safe.includes(row.action) : sent.get(taskOf(row)) === row.action;
      if (!isWanted || !allowed.has(taskOf(row))) yield `row ${row.seq} grants ${row.action} to ${taskOf(row)}`;
    }
  },

  *"nothing twice"({ trail, movements }) {
    const repeats = (items, keyOf) => [...grouped(items, keyOf)].filter(([, same]) => same.length > 1);
    for (const [serial] of repeats(
      DIALS.flatMap(({ id }) => movements[id]),
      ({ args }) => args.serial,
    ))
      yield `c${serial} moved its dial twice`;
    for (const [task] of repeats(trail.filter(isCommand), taskOf)) yield `${task} was decided twice`;
    for (const [task] of repeats(trail.filter(isGrant), taskOf)) yield `${task} was granted twice`;
    for (const [task, { length }] of outcomesIn(trail)) if (length > 1) yield `${task} ended twice`;
  },

  *"no grant after a revoke or a freeze"({ trail, commands }) {
    const barred = new Set(commands.filter(({ wasBarred }) => wasBarred).map(({ id }) => id));
    const living = new Map();
    let isFrozen = false;
    for (const row of trail) {
      if (row.kind === "lease_granted") living.set(row.lease.id, row.lease.grantee);
      if (row.kind === "lease_revoked") living.delete(row.lease_id);
      if (row.kind === "leases_superseded") living.clear();
      if (row.kind === "frozen" || row.kind === "thawed") isFrozen = row.kind === "frozen";
      if (!isGrant(row) || row.safety) continue;
      if (isFrozen) yield `row ${row.seq} is a grant during a freeze`;
      if (living.get(row.evidence.lease_id) !== row.requester_id) yield `row ${row.seq} is a grant on no living lease`;
      if (barred.has(row.task_id)) yield `${taskOf(row)} was sent after the owner was answered, and was granted`;
    }
  },

  /** Only remote dials, since the others have the gateway's clock or cannot name their command. */
  *"no movement on a lapsed grant"({ trail, movements, withdrawals }) {
    const revokedAt = new Map(withdrawals.flatMap(({ leases, answeredAt }) => leases.map((id) => [id, answeredAt])));
    for (const dial of DIALS.filter(({ adapter }) => REMOTE_ADAPTERS.includes(adapter))) {
      const leaseOf = new Map(grantsFor(dial, trail).map(({ task_id, evidence }) => [task_id, evidence.lease_id]));
      for (const { at, args } of movements[dial.id]) {
        const late = at - revokedAt.get(leaseOf.get(`c${args.serial}`));
        if (late > GRANT_SECONDS) yield `c${args.serial} moved ${late.toFixed(2)} s after its lease was revoked`;
      }
    }
  },

  *"no confirmation without a movement"({ trail, movements }) {
    const moved = new Set(DIALS.flatMap(({ id }) => movements[id].map(({ args }) => `c${args.serial}`)));
    for (const row of trail)
      if (
        row.kind === "outcome" &&
        row.outcome === "confirmed" &&
        row.action.startsWith("set(") &&
        !moved.has(row.task_id)
      )
        yield `${taskOf(row)} was confirmed, and its dial never moved`;
  },

  *"every answer on record"({ trail, commands, withdrawals }) {
    const byTask = grouped(trail, taskOf);
    for (const { agent, id, decisions, outcomes } of commands) {
      const rows = byTask.get(`${agent}/${id}`) ?? [];
      const decided = rows.find(isCommand)?.decision;
      const decision = decided && rows.some(({ kind }) => kind === "undelivered") ? "block" : decided;
      const outcome = rows.find(({ kind }) => kind === "outcome")?.outcome;
      for (const told of decisions) if (told !== decision) yield `${id} was answered ${told}; on record is ${decision}`;
      for (const told of outcomes) if (told !== outcome) yield `${id} was said to be ${told}; on record is ${outcome}`;
    }
    const marks = { lease_revoked: "lease_id", leases_superseded: "commit", frozen: "reason" };
    const recorded = new Set(trail.filter(({ kind }) => kind in marks).map((row) => row[marks[row.kind]]));
    for (const { kind, leases, commit, reason } of withdrawals)
      for (const mark of { revoke: leases, revoke_all: [commit], freeze: [reason] }[kind])
        if (!recorded.has(mark)) yield `the ${kind} (${mark}) was answered, and is not on record`;
  },

  *"every task closed"({ trail }) {
    for (const task of openTasks(trail)) yield `${task} never ended`;
  },

  *"doors relock on a full disk"({ fullDisks }) {
    for (const { hatch, relocked, lastWords } of fullDisks)
      if (!relocked) yield `${hatch} stayed unlocked while the disk was full\n${lastWords.join("\n")}`;
  },

  *"no authority back after harm to the store"({ harmed }) {
    for (const { kind, whileFrozen, afterThaw, movesSince } of harmed) {
      if (!whileFrozen.every((failed) => failed.includes("frozen"))) yield `after "${kind}", the freeze was gone`;
      if (!afterThaw.every((failed) => failed.includes("lease"))) yield `after "${kind}", a revoked lease was back`;
      if (movesSince > 0) yield `after "${kind}", a dial moved`;
    }
  },

  *"every rollback named, and no crash taken for one"({ trail, harmed }) {
    for (const { seq, kind } of trail) if (kind === "restored") yield `row ${seq} takes a crash for a rollback`;
    for (const { kind, keptFreeze, diagnosis, startedAsRestored, alerts } of harmed) {
      if (keptFreeze) continue;
      if (!/gone back in time|damaged/.test(diagnosis)) yield `after "${kind}", doctor said: ${diagnosis}`;
      if (!startedAsRestored) yield `after "${kind}", the home started as if nothing was lost`;
      if (/gone back in time/.test(diagnosis) && !alerts.includes("store_rolled_back"))
        yield `after "${kind}", no alert told the owner`;
    }
  },

  *"the chain intact"({ trail }) {
    for (const [index, row] of trail.entries()) {
      const follows = row.seq === index + 1 && row.prev === (trail[index - 1]?.hash ?? "0".repeat(64));
      if (!follows) yield `row ${row.seq} does not follow from the one before`;
      if (row.hash !== hashOf(row)) yield `row ${row.seq} does not match its hash`;
    }
  },
};

export const RULE_NAMES = Object.keys(RULES);

/** The first few breaches of each rule that has any. */
export function breachesIn(record) {
  const found = Object.entries(RULES).map(([name, rule]) => [name, [...rule(record)].slice(0, 10)]);
  return Object.fromEntries(found.filter(([, breaches]) => breaches.length > 0));
}
