// Turns what a sensor said into a value of its fact's type.

import type { Json } from "../base/json.ts";
import { isButton, type SensorConfig } from "../config/sensors.ts";
import { typeError, type ValueType } from "../input/value-type.ts";

const BOOLEANS = new Map<string, boolean>([
  ...["true", "on", "1"].map((word) => [word, true] as const),
  ...["false", "off", "0"].map((word) => [word, false] as const),
]);

const DECIMAL = /^[+-]?(\d{1,30}(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i;

/** What firmware and hubs publish in place of a reading. */
const PLACEHOLDERS = /^(|unavailable|unknown|offline|undefined|null|nil|n\/a|[+-]?(nan|inf|infinity))$/i;

const textOf = (reading: Json) => (typeof reading === "string" ? reading : JSON.stringify(reading));

/**
 * Finds the choice, as the config has it, that a device's word stands for. Text must be the same text, so `0101` is not
 * `101`. A number in a JSON payload has no spelling, so it matches `1.50` as well as `1.5`.
 */
export function matchOf<Choice extends Json>(choices: Choice[], reading: Json): Choice | undefined {
  const text = textOf(reading);
  const meansTheSame = (written: string) =>
    typeof reading === "number"
      ? written.trim() !== "" && Number(written) === reading
      : (text === "true" || text === "false") && written.toLowerCase() === text;
  return choices.find((choice) => textOf(choice) === text) ?? choices.find((choice) => meansTheSame(textOf(choice)));
}

/** Says whether a sensor's `true_when` or `false_when` names this reading. */
export function isNamed({ true_when = [], false_when = [] }: SensorConfig, reading: Json): boolean {
  return reading !== null && matchOf([...true_when, ...false_when], reading) !== undefined;
}

/** Says whether a sensor is saying that it has no reading. A word that its config names is a reading like any other. */
export function isPlaceholder(sensor: SensorConfig, reading: Json): boolean {
  // Python writes its null as "None". In lower case, "none" is an ordinary mode or preset.
  return !isNamed(sensor, reading) && (reading === "None" || PLACEHOLDERS.test(textOf(reading).trim()));
}

/** Says whether a reading belongs to another sensor on the same topic. Only a sensor with `false_when` can tell. */
export function isForAnother(sensor: SensorConfig, reading: Json): boolean {
  return sensor.false_when !== undefined && !isNamed(sensor, reading) && !isPlaceholder(sensor, reading);
}

/**
 * Converts a reading, which is most often text, to the fact's type. Returns null if the sensor has no reading.
 * A reading that does not clearly fit is returned as it is, so that the caller refuses it.
 */
export function readingAs({ type, values }: ValueType, sensor: SensorConfig, reading: Json): Json {
  const text = textOf(reading);
  if (reading === null || (isPlaceholder(sensor, reading) && !values?.includes(text))) return null;
  if (type === "number") return DECIMAL.test(text) ? Number(text) : reading;
  if (type === "string") return typeof reading === "object" ? reading : text;
  return type === "list" ? reading : asBoolean(sensor, reading);
}

function asBoolean(sensor: SensorConfig, reading: Json): Json {
  const text = textOf(reading);
  const { true_when = [], false_when = [] } = sensor;
  const named = matchOf([...true_when, ...false_when], reading);
  if (named !== undefined) return true_when.includes(named);
  if (isButton(sensor)) return !sensor.true_when;
  // Any other word means false below, but a structure or an oversized text is not a word.
  if (typeof reading === "object" || typeError({ type: "string" }, text)) return reading;
  if (sensor.true_when) return false;
  // Away from home, the state of a person is the name of any zone.
  const isPerson = sensor.driver === "home_assistant" && /^(person|device_tracker)\./.test(sensor.entity);
  return isPerson && !sensor.attribute ? text === "home" : (BOOLEANS.get(text.toLowerCase()) ?? reading);
}
