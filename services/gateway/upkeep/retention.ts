import { MIB } from "../../../core/base/sizes.ts";
import { DAY, type Instant, MINUTE, type Seconds } from "../../../core/base/time.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Leases } from "../authority/leases.ts";
import type { GatewayContext } from "../runtime/context.ts";

const REMEMBER_FOR = 7 * DAY;
const SWEEP_EVERY = 10 * MINUTE;
/** How many rows are deleted at a time. It is small, so that a decision never waits long. */
const BATCH = 500;

interface Deps {
  leases: Pick<Leases, "deleteOlderThan">;
  review: { forgetOld(now: Instant): void };
  /** The time by which a record's age is judged. */
  now(): Instant;
}

/** Returns a job that deletes old records, one batch at each tick. It writes nothing when nothing is old. */
export function createRetention(
  { store, journal, clock, config }: GatewayContext,
  { leases, review, now }: Deps,
): () => void {
  let nextSweep = clock.monotonic();

  /** Deletes one batch of audit rows, and returns whether there may be more. A `pruned` row keeps the rest of the chain verifiable. */
  function pruneAudit(): boolean {
    const { keep_for, max_mb } = config().audit;
    const last = store.audit.findPrunable(now() - keep_for, max_mb * MIB, BATCH);
    if (!last) return false;
    journal.record({ kind: "pruned", actor: GATEWAY, through_seq: last.seq, through_hash: last.hash });
    return store.audit.dropThrough(last.seq) === BATCH;
  }

  /** Deletes everything that is old, and yields after each batch. */
  function* sweep(): Generator<void> {
    while (pruneAudit()) yield;
    const before = now() - REMEMBER_FOR;
    leases.deleteOlderThan(before);
    review.forgetOld(now());
    for (const records of [store.messages, store.tasks]) {
      for (
        let at = records.deleteOlderThan(before, 0, BATCH);
        at !== undefined;
        at = records.deleteOlderThan(before, at, BATCH)
      )
        yield;
    }
  }

  let unfinished: { steps: Generator<void>; began: Seconds } | undefined;

  return () => {
    if (clock.monotonic() < nextSweep) return;
    const current = unfinished ?? { steps: sweep(), began: clock.monotonic() };
    // A sweep that fails begins again.
    unfinished = undefined;
    if (journal.write("lazy", () => current.steps.next().done)) nextSweep = current.began + SWEEP_EVERY;
    else unfinished = current;
  };
}
