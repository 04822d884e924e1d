import type { Client, Input } from "../../client/index.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Json } from "../../core/base/json.ts";
import type { Seconds } from "../../core/base/time.ts";
import type { SensorConfig } from "../../core/config/sensors.ts";
import { isPlaceholder } from "../../core/devices/readings.ts";
import { isPassing } from "./reporter.ts";

export interface SensorReading {
  /** Null if the sensor has no usable reading. */
  reading: Json;
  /** Of a press or a change, by `performance.now()`. Any other reading is of unknown age. */
  seenAt?: number;
  /** What a change is from. */
  previous?: Json;
}

/** Dates a reading from when it can have arrived, if it has `waited` in a socket while this process was stalled. */
export const backdated = (news: SensorReading, waited: Seconds): SensorReading =>
  news.seenAt === undefined ? news : { ...news, seenAt: news.seenAt - waited * 1000 };

/**
 * Carries one sensor's news to the gateway, in order. Only the newest reading ever waits, and it ages while it does.
 * `judged` gets the gateway's answer to each reading: why it was refused, or nothing if it was accepted.
 */
export function carryEvidence(
  sensor: string,
  config: SensorConfig,
  gateway: () => Client,
  judged: (refusal: string | undefined) => void,
) {
  let available = false;
  let waiting: Partial<SensorReading> | undefined;
  /** The newest reading that is not a placeholder, until the gateway has had it. */
  let undelivered: Json | undefined;
  let underway: Promise<void> | undefined;

  async function report(news: Omit<Input<"sensor.report">, "sensor">): Promise<void> {
    let refusal: string | undefined;
    try {
      await gateway().call("sensor.report", { sensor, ...news });
    } catch (error) {
      if (isPassing(error)) throw error;
      refusal = messageOf(error);
    }
    if (news.reading === undelivered) undelivered = undefined;
    if (news.reading !== undefined || refusal) judged(refusal);
  }

  async function send({ reading, seenAt, previous }: Partial<SensorReading>): Promise<void> {
    // Deny rules use a sensor's last value, so a placeholder must not take its place in the queue.
    if (reading !== undefined && undelivered !== undefined && isPlaceholder(config, reading)) {
      await report({ available: false, reading: undelivered });
    }
    let observed_at: number | undefined;
    if (seenAt !== undefined) {
      // On the gateway's clock, with the round trip counted, so that a reading that stalls on the way arrives old.
      const { now } = await gateway().call("hello");
      observed_at = now - (performance.now() - seenAt) / 1000;
    }
    await report({ available, reading, previous, observed_at });
  }

  async function drain(): Promise<void> {
    while (waiting) {
      const news = waiting;
      waiting = undefined;
      try {
        await send(news);
      } catch (error) {
        if (!isPassing(error)) judged(messageOf(error));
        else {
          // The observation is lost for good. Only its value goes later, undated, so that the fact is not left wrong.
          const { reading = news.reading } = (waiting as Partial<SensorReading> | undefined) ?? {};
          waiting = { reading };
          return;
        }
      }
    }
  }

  /** With no reading, it says only whether the sensor can be heard. */
  function tell(news: Partial<SensorReading> = waiting ?? {}): Promise<void> {
    waiting = news;
    underway ??= drain().finally(() => {
      underway = undefined;
    });
    return underway;
  }

  return {
    catchUp: () => tell(),
    observe(news: SensorReading): void {
      if (!isPlaceholder(config, news.reading)) undelivered = news.reading;
      void tell(news);
    },
    setAvailable(now: boolean): void {
      if (now === available) return;
      available = now;
      void tell();
    },
  };
}
