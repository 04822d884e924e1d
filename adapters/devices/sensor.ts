import { equal, type Json } from "../../core/base/json.ts";
import { formatDuration, MINUTE, type Seconds } from "../../core/base/time.ts";
import { isButton, type SensorConfig } from "../../core/config/sensors.ts";
import { isForAnother, isNamed, isPlaceholder } from "../../core/devices/readings.ts";
import { findLimitBreach } from "../../core/input/json-limits.ts";
import type { SensorReading } from "./evidence.ts";

/** What a driver tells of a sensor. `live` is false for a retained message, a snapshot or a replay. */
export interface Feed {
  /**
   * A message from the sensor. The reading is `null` if the message should have held one and did not, which stops the
   * last reading from passing guards. It is `undefined` if the message is about something else, such as the battery.
   */
  heard(reading: Json | undefined, live: boolean): void;
  /** We may miss something from now on. */
  lost(why: string): void;
  found(): void;
}

export interface Sensor extends Feed {
  /** Takes the gateway's answer to a reading: why it was refused, or nothing if it was accepted. */
  judged(refusal: string | undefined): void;
  stop(): void;
}

interface Audience {
  observe(reading: SensorReading): void;
  setAvailable(available: boolean): void;
  silent(reason: string): void;
}

/** Long enough for a bridge or a hub to restart. */
const OUTAGE: Seconds = MINUTE;
/** More than any fact can hold, and far less than a request to the gateway can. */
const MAX_READING_LENGTH = 65_536;

/** The gateway rejects an oversized or hazardous request unread, and so would not learn which sensor it was from. */
const canBeSent = (reading: Json) =>
  !findLimitBreach({ reading }) && JSON.stringify(reading).length <= MAX_READING_LENGTH;

const after = (seconds: Seconds, act: () => void) => setTimeout(act, Math.min(seconds * 1000, 2 ** 31 - 1));

/**
 * Decides, for every driver, what counts as fresh: a press, or a change that we watched happen.
 * Arrival alone dates nothing, because bridges repeat old readings in new messages.
 */
export function openSensor(id: string, config: SensorConfig, audience: Audience): Sensor {
  const { silent_after } = config;
  /** The last reading, for as long as we cannot have missed a later one. */
  let watched: Json | undefined;
  /** Whether we have withdrawn the last reading because the sensor passed its `silent_after`. */
  let isOverdue = false;
  let quiet: NodeJS.Timeout | undefined;
  let outage: NodeJS.Timeout | undefined;
  let refusals: NodeJS.Timeout | undefined;

  const alertIfItLasts = (reason: string) =>
    after(Math.min(OUTAGE, silent_after ?? OUTAGE), () => audience.silent(reason));

  function awaitNextMessage(): void {
    clearTimeout(quiet);
    if (!silent_after) return;
    quiet = after(silent_after, () => {
      audience.silent(`${id} has said nothing for ${formatDuration(silent_after)}`);
      if (isButton(config)) return;
      isOverdue = true;
      audience.observe({ reading: null });
    });
  }

  /** A release, another of its buttons or a garbled message says nothing about the press that we are waiting for. */
  function hearPress(reading: Json, seenAt: number | undefined): void {
    const counts = config.true_when ? isNamed(config, reading) : !isPlaceholder(config, reading);
    if (counts) audience.observe({ reading, seenAt });
  }

  function hearLevel(reading: Json, seenAt: number | undefined): void {
    const isChange = watched !== undefined && !equal(watched, reading);
    if (isChange) audience.observe({ reading, seenAt, previous: watched });
    else if (watched === undefined || isOverdue) audience.observe({ reading });
    watched = reading;
    isOverdue = false;
  }

  awaitNextMessage();

  return {
    heard(said, live) {
      const reading = said === undefined || canBeSent(said) ? said : null;
      if (reading !== undefined && isForAnother(config, reading)) return;
      if (live) awaitNextMessage();
      if (reading === undefined) return;
      const seenAt = live ? performance.now() : undefined;
      if (isButton(config)) hearPress(reading, seenAt);
      else hearLevel(reading, seenAt);
    },

    found() {
      audience.setAvailable(true);
      clearTimeout(outage);
      outage = undefined;
    },

    lost(why) {
      audience.setAvailable(false);
      watched = undefined;
      outage ??= alertIfItLasts(`${id} cannot be heard: ${why}`);
    },

    judged(refusal) {
      if (refusal === undefined) {
        clearTimeout(refusals);
        refusals = undefined;
      } else if (!isOverdue && !isButton(config)) {
        refusals ??= alertIfItLasts(`${id} gives no usable reading: ${refusal}`).unref();
      }
    },

    stop() {
      for (const timer of [quiet, outage, refusals]) clearTimeout(timer);
    },
  };
}
