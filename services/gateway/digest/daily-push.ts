// Pushes the digest once for each day of the home's calendar, as a Skill's clock trigger fires once a day.
import { messageOf } from "../../../core/base/errors.ts";
import { DAY, HOUR, type Instant } from "../../../core/base/time.ts";
import { DEFAULT_DIGEST_AT, getsDigest } from "../../../core/config/digest.ts";
import { digestPush } from "../../../core/digest/text.ts";
import { isOutstanding, occurrenceOf } from "../../../core/policy/occurrence.ts";
import type { Notifier } from "../../../core/ports/notifier.ts";
import type { Digest } from "../../../core/protocol/operations/digest.ts";
import type { GatewayContext } from "../runtime/context.ts";

/**
 * The push's row among the Skills' clock triggers, so that a step of the clock moves it along with theirs.
 * Each of their keys has a space.
 */
const KEY = "digest";
/** A push that would be later than this is left to the next one, which then covers the missed day too. */
const MAX_LATENESS = 12 * HOUR;
const LONGEST_PERIOD = 7 * DAY;

interface Deps {
  make(query: { since: Instant }): Promise<Digest>;
  notifier: Pick<Notifier, "send">;
  /** It is aborted when the gateway stops. */
  signal: AbortSignal;
}

/** Returns the job. It writes once when the push is first asked for, and then once a day. */
export function createDailyPush(
  { store, journal, clock, log, config }: GatewayContext,
  { make, notifier, signal }: Deps,
): () => void {
  /** The calendar is slow to ask, and the job runs four times a second. */
  let known: (ReturnType<typeof occurrenceOf> & { setting: string }) | undefined;
  let isUnderWay = false;

  function latestOccurrence() {
    const [now, { digest_at: time = DEFAULT_DIGEST_AT, timezone }] = [clock.now(), config()];
    const setting = `${time} ${timezone}`;
    if (known?.setting !== setting || now < known.at || now >= known.next)
      known = { setting, ...occurrenceOf(time, now, timezone) };
    return known;
  }

  /** The write is urgent, because a full disk is one of the things that the digest is there to tell. */
  function finish(day: string): void {
    journal.writeUrgently("lazy", () => store.clockTriggers.put(KEY, { day, at: clock.now() }));
  }

  /** The day counts as done only once its digest is made, so a restart in the meantime does not lose the push. */
  async function push(day: string, since: Instant): Promise<void> {
    const digest = await make({ since }).catch((error) => {
      const message = `the daily digest could not be made: ${messageOf(error)}`;
      if (!signal.aborted) log.error({ event: "fault", job: "daily digest", err: error }, message);
    });
    if (signal.aborted) return;
    finish(day);
    if (!digest) return;
    const priority = digest.attention.length > 0 ? "normal" : "low";
    notifier.send({ event: "digest", priority, ...digestPush(digest), at: digest.until }, config().notify);
  }

  return () => {
    if (isUnderWay || !config().notify.some(getsDigest) || !clock.synchronised()) return;
    const [now, due, last] = [clock.now(), latestOccurrence(), store.clockTriggers.get(KEY)];
    // The first push is at the next time of day, and not for one that passed before the owner asked.
    if (!last) return finish(due.day);
    if (!isOutstanding(due, last) || now - due.at > MAX_LATENESS) return;

    isUnderWay = true;
    push(due.day, Math.max(now - LONGEST_PERIOD, Math.min(last.at, now - DAY)))
      .catch((error) => log.error({ event: "fault", job: "daily digest", err: error }, messageOf(error)))
      .finally(() => (isUnderWay = false));
  };
}
