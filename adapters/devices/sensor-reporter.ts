import type { Client, Input } from "../../client/index.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Json } from "../../core/base/json.ts";
import type { Seconds } from "../../core/base/time.ts";
import type { SensorConfig } from "../../core/config/sensors.ts";
import { isPlaceholder } from "../../core/devices/readings.ts";
import { isTransient } from "./reporter.ts";

export interface SensorReading {
  /** Null if the sensor has no usable reading. */
  reading: Json;
  /** When a press or a change was seen, by `performance.now()`. Any other reading is of unknown age. */
  seenAt?: number;
  /** For a change: the reading before it. */
  previous?: Json;
}

/**
 * Dates a reading from the earliest time that it can have arrived. It may have `waited` in a socket while this process
 * was stalled.
 */
export const backdated = (observation: SensorReading, waited: Seconds): SensorReading =>
  observation.seenAt === undefined ? observation : { ...observation, seenAt: observation.seenAt - waited * 1000 };

interface SensorReporter {
  observe(observation: SensorReading): void;
  /** Tells the gateway whether the sensor can be heard. */
  setAvailable(isAvailable: boolean): void;
  /** Sends the reading that is waiting, if any, and the sensor's availability again. */
  catchUp(): Promise<void>;
  /** Says whether the gateway already had the newest reading at a time, by `performance.now()`. */
  wasUpToDateAt(time: number): boolean;
}

/**
 * Sends one sensor's readings to the gateway, in order. Only the newest reading ever waits, and it ages while it waits.
 * `onAnswer` gets the gateway's answer to each reading: why it was refused, or nothing if it was accepted.
 */
export function createSensorReporter(
  sensor: string,
  config: SensorConfig,
  gateway: () => Client,
  onAnswer: (refusal: string | undefined) => void,
): SensorReporter {
  let available = false;
  let waiting: Partial<SensorReading> | undefined;
  /** The newest reading that is not a placeholder, until the gateway has had it. */
  let undelivered: Json | undefined;
  let deliveredAt = -Infinity;
  let underway: Promise<void> | undefined;

  async function report(observation: Omit<Input<"sensor.report">, "sensor">): Promise<void> {
    let refusal: string | undefined;
    try {
      await gateway().call("sensor.report", { sensor, ...observation });
    } catch (error) {
      if (isTransient(error)) throw error;
      refusal = messageOf(error);
    }
    if (undelivered !== undefined && observation.reading === undelivered) {
      undelivered = undefined;
      deliveredAt = performance.now();
    }
    if (observation.reading !== undefined || refusal) onAnswer(refusal);
  }

  async function send({ reading, seenAt, previous }: Partial<SensorReading>): Promise<void> {
    // Deny rules use a sensor's last value, so a placeholder must not take its place in the queue.
    if (reading !== undefined && undelivered !== undefined && isPlaceholder(config, reading)) {
      await report({ available: false, reading: undelivered });
    }
    let observed_at: number | undefined;
    if (seenAt !== undefined) {
      // The date is on the gateway's clock. The round trip counts, so that a reading that is delayed arrives old.
      const { now } = await gateway().call("hello");
      observed_at = now - (performance.now() - seenAt) / 1000;
    }
    await report({ available, reading, previous, observed_at });
  }

  async function drain(): Promise<void> {
    while (waiting) {
      const observation = waiting;
      waiting = undefined;
      try {
        await send(observation);
      } catch (error) {
        if (!isTransient(error)) onAnswer(messageOf(error));
        else {
          // The observation is lost for good. Only its value goes later, undated, so that the fact is not left wrong.
          const { reading = observation.reading } = (waiting as Partial<SensorReading> | undefined) ?? {};
          waiting = { reading };
          return;
        }
      }
    }
  }

  /**
   * Queues a report in place of any that is waiting. A report with no reading says only whether the sensor can be
   * heard.
   */
  function enqueue(observation: Partial<SensorReading> = waiting ?? {}): Promise<void> {
    waiting = observation;
    underway ??= drain().finally(() => {
      underway = undefined;
    });
    return underway;
  }

  return {
    catchUp: () => enqueue(),
    wasUpToDateAt: (time) => undelivered === undefined && deliveredAt <= time,
    observe(observation) {
      if (!isPlaceholder(config, observation.reading)) undelivered = observation.reading;
      void enqueue(observation);
    },
    setAvailable(isAvailable) {
      if (isAvailable === available) return;
      available = isAvailable;
      void enqueue();
    },
  };
}
