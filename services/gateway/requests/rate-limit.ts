import { SkillguardError } from "../../../core/base/errors.ts";
import { readPath } from "../../../core/base/json.ts";
import { DAY, formatDuration, MINUTE, type Seconds } from "../../../core/base/time.ts";
import { DEFAULT_REQUESTS_PER_SEC } from "../../../core/config/schema.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import { weightOf } from "../../../core/protocol/operations/wire.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** A principal that has been quiet may send this many seconds' worth at once. */
const BURST: Seconds = 10;
/** The share of the gateway's processor time that one principal may take. It rises with a rate limit above the default. */
const TIME_SHARE = 0.25;
/** An adapter makes several requests for each command of every agent, and none of them may use up its allowance. */
const ADAPTER_SHARE = 10;
/** An adapter has a second allowance for these, so that a chatty sensor cannot hold up a relock. */
const FOR_MOVES = ["claim", "result", "adapter.heartbeat"];
/** Operations and types of envelope that may overdraw the day's records, so that "nobody is here" still gets through. */
const URGENT = [
  "hello",
  "status",
  "state",
  "task.get",
  "observe",
  "send cancel",
  "send heartbeat",
  "lease.list",
  "skill.list",
  "roster",
];
/** Those that take room, and may leave no audit row to be charged for. */
const OFF_THE_RECORD = ["review.skill", "review.turn", "send log"];

/** Token buckets by principal, which fill at `rate` up to `size`, and may be overdrawn by the last thing admitted. */
function createBuckets(now: () => Seconds, terms: () => { rate: number; size: number }) {
  const buckets = new Map<string, { tokens: number; at: Seconds }>();
  function left(id: string): number {
    const [{ rate, size }, last] = [terms(), buckets.get(id)];
    return last ? Math.min(size, last.tokens + (now() - last.at) * rate) : size;
  }
  return {
    left,
    spend: (id: string, tokens: number) => void buckets.set(id, { tokens: left(id) - tokens, at: now() }),
  };
}

export type RateLimit = ReturnType<typeof createRateLimit>;

/** Limits each principal's requests, processor time and records. Refusals are counted, so that a flood costs one row a minute. */
export function createRateLimit({ journal, clock, config }: GatewayContext) {
  const requests = createBuckets(clock.monotonic, () => {
    const rate = config().limits.requests_per_sec;
    return { rate, size: Math.max(1, rate * BURST) };
  });
  const timeShare = () => TIME_SHARE * Math.max(1, config().limits.requests_per_sec / DEFAULT_REQUESTS_PER_SEC);
  const time = createBuckets(clock.monotonic, () => ({ rate: timeShare(), size: timeShare() * BURST }));
  const records = createBuckets(clock.monotonic, () => ({
    rate: config().limits.records_per_day / DAY,
    size: config().limits.records_per_day,
  }));
  const refused = new Map<string, { count: number; since: Seconds; limit: string }>();

  journal.listen(({ kind, actor }) => kind === "rate_limited" || records.spend(actor, 1));

  function refuse(id: string, limit: string, advice = ""): never {
    const { count, since } = refused.get(id) ?? { count: 0, since: clock.monotonic() };
    refused.set(id, { count: count + 1, since, limit });
    throw new SkillguardError("rate_limited", `${id} is over its limit of ${limit}${advice}`);
  }

  return {
    /** Before the request is even read. */
    countRequest({ id, role }: Caller, operation: string, bytes: number): void {
      const share = role === "adapter" ? ADAPTER_SHARE : 1;
      const bucket = role === "adapter" && FOR_MOVES.includes(operation) ? `${id} moves` : id;
      if (requests.left(bucket) < 1)
        refuse(id, `${config().limits.requests_per_sec * share} requests a second (limits.requests_per_sec)`);
      requests.spend(bucket, weightOf(bytes) / share);
    },

    chargeTime: (id: string, taken: Seconds) => time.spend(id, taken),

    /** Refuses a principal whose earlier requests have taken more than its share of the processor. */
    checkTime({ id }: Caller): void {
      if (time.left(id) > 0) return;
      const wait = formatDuration(Math.ceil(-time.left(id) / timeShare()) || 1);
      const limit = `${Math.round(100 * timeShare())}% of the gateway's time (limits.requests_per_sec)`;
      refuse(id, limit, `; try again in ${wait}`);
    },

    /** Before anything of it can be recorded. Its audit rows are charged as they are written. */
    spendRoom({ id, role }: Caller, operation: string, input: unknown, bytes: number): void {
      if (role === "owner" || role === "adapter") return;
      const { records_per_day } = config().limits;
      const type = readPath(input, ["type"]);
      const kind = operation === "send" && typeof type === "string" ? `send ${type}` : operation;
      const overdraft = URGENT.includes(kind) ? records_per_day : 0;
      const lack = 1 - overdraft - records.left(id);
      if (lack > 0) {
        const wait = formatDuration(Math.ceil((lack * DAY) / records_per_day));
        refuse(id, `${records_per_day} records a day (limits.records_per_day)`, `; try again in ${wait}`);
      }
      // The scripts that come with a tool call are not kept.
      const bulk = operation === "review.call" ? 0 : weightOf(bytes) - 1;
      records.spend(id, bulk + Number(OFF_THE_RECORD.includes(kind)));
    },

    recordRefusals(olderThan: Seconds = MINUTE): void {
      for (const [actor, { count, since, limit }] of refused) {
        if (clock.monotonic() - since < olderThan) continue;
        journal.record({ kind: "rate_limited", actor, count, limit });
        refused.delete(actor);
      }
    },
  };
}
