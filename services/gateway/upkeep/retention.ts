import { MIB } from "../../../core/base/sizes.ts";
import { DAY, type Instant, MINUTE, type Seconds } from "../../../core/base/time.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Leases } from "../authority/leases.ts";
import type { GatewayContext } from "../runtime/context.ts";

const REMEMBER_FOR = 7 * DAY;
const SWEEP_EVERY = 10 * MINUTE;
/** Small enough that a decision never waits long behind one. */
const BATCH = 500;

interface Parts {
  leases: Leases;
  reviews: { forgetOld(now: Instant): void };
}

/** Returns a step to call often. It works in batches, and writes nothing when nothing is old. */
export function createRetention(
  { store, journal, clock, config }: GatewayContext,
  { leases, reviews }: Parts,
  now: () => Instant,
): () => void {
  let nextSweep = clock.monotonic();

  /** Returns whether there may be more. The `pruned` row is what lets the rest of the chain verify. */
  function pruneAudit(): boolean {
    const { keep_for, max_mb } = config().audit;
    const last = store.audit.surplus(now() - keep_for, max_mb * MIB, BATCH);
    if (!last) return false;
    journal.record({ kind: "pruned", actor: GATEWAY, through_seq: last.seq, through_hash: last.hash });
    return store.audit.dropThrough(last.seq) === BATCH;
  }

  /** Yields between batches. */
  function* sweep(): Generator<void> {
    while (pruneAudit()) yield;
    const before = now() - REMEMBER_FOR;
    leases.forgetBefore(before);
    reviews.forgetOld(now());
    for (const records of [store.messages, store.tasks]) {
      for (
        let at = records.forgetBefore(before, 0, BATCH);
        at !== undefined;
        at = records.forgetBefore(before, at, BATCH)
      )
        yield;
    }
  }

  let underway: { steps: Generator<void>; began: Seconds } | undefined;

  return () => {
    if (clock.monotonic() < nextSweep) return;
    const current = underway ?? { steps: sweep(), began: clock.monotonic() };
    // A sweep that fails begins again.
    underway = undefined;
    if (journal.write("lazy", () => current.steps.next().done)) nextSweep = current.began + SWEEP_EVERY;
    else underway = current;
  };
}
