// Writes the config's entries for one part of a discovered device.
import type { Part } from "../../../adapters/devices/discover/listed.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import { clip } from "../../../core/base/text.ts";
import { DeviceConfig } from "../../../core/config/devices.ts";
import { MAX_LABEL_LENGTH, MAX_UNIT_LENGTH } from "../../../core/config/display.ts";
import { SensorConfig } from "../../../core/config/sensors.ts";
import { validate } from "../../../core/input/validate.ts";

/** Makes someone else's text fit for a label: one short line, with nothing that could reorder the text around it. */
function asOneLine(text: string, length: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();
  // The cut may leave half of a character.
  return clip(line, length).replace(/\p{Surrogate}/gu, "");
}

function displayKeysOf({ display }: Part): JsonObject {
  const lines = Object.entries(display).map(([key, text = ""]) => [
    key,
    asOneLine(text, key === "unit" ? MAX_UNIT_LENGTH : MAX_LABEL_LENGTH),
  ]);
  return Object.fromEntries(lines.filter(([, text]) => text !== ""));
}

export const deviceEntry = (part: Part): JsonObject => ({ ...part.settings, ...displayKeysOf(part) });

/** A sensor and its fact get the same id. */
export const sensorEntry = (part: Part, id: string): JsonObject => ({ fact: id, ...part.settings });

export const factEntry = (part: Part): JsonObject => ({ ...part.fact, ...displayKeysOf(part) });

/** Says why the config would refuse this part, so that one odd device does not keep the others out. */
export function whyRefused(part: Part): string | undefined {
  const result = part.fact
    ? validate(SensorConfig, sensorEntry(part, "fact"))
    : validate(DeviceConfig, deviceEntry(part));
  return "issues" in result ? `its ${result.issues[0]?.message}. Change that, and run discover again` : undefined;
}
