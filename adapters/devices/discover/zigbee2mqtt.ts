// Reads the list of paired devices that Zigbee2MQTT keeps on the topic `bridge/devices`.
import { z } from "zod";
import { type Json, readPath } from "../../../core/base/json.ts";
import { clip } from "../../../core/base/text.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { AnyJson, parseAs, validate } from "../../../core/input/validate.ts";
import type { Listed, Part } from "./listed.ts";
import { deviceOf } from "./zigbee-devices.ts";
import { Expose, type Feature } from "./zigbee-exposes.ts";
import { factTypeOf, isOtherReading, isUsualReading, meaningsOf } from "./zigbee-sensors.ts";

const Paired = z.object({
  friendly_name: z.string(),
  ieee_address: z.string().optional(),
  type: z.string().optional(),
  disabled: z.boolean().optional(),
  interview_completed: z.boolean().optional(),
  interview_state: z.string().optional(),
  definition: z.object({ exposes: z.array(Expose).default([]) }).nullish(),
});

type Paired = z.infer<typeof Paired>;

/** Says, for every device in the listing, what Skillguard can make of it. */
export function discoverInZigbee(listing: string): Listed[] {
  return parseAs(z.array(AnyJson), parseJson(listing, "bridge/devices"), "bridge/devices").map(listedFrom);
}

function listedFrom(entry: Json, index: number): Listed {
  const parsed = validate(Paired, entry);
  if ("issues" in parsed) {
    const name = readPath(entry, ["friendly_name"]);
    const reason = `Zigbee2MQTT's description of it cannot be read: ${parsed.issues[0]?.message}`;
    return { name: typeof name === "string" ? name : `number ${index + 1} in the list`, parts: [], skipped: [reason] };
  }
  const { friendly_name: name, ieee_address: ieee, definition } = parsed.data;
  const unusable = whyUnusable(parsed.data);
  return { name, ieee, ...(unusable ? { parts: [], skipped: [unusable] } : partsOf(name, definition?.exposes ?? [])) };
}

function whyUnusable({ type, disabled, definition, interview_completed, interview_state }: Paired): string | undefined {
  if (type === "Coordinator") return "it is the coordinator, the radio that Zigbee2MQTT itself uses";
  if (disabled) return "it is disabled in Zigbee2MQTT. Enable it there, and run discover again";
  if (definition) return undefined;
  const isInterviewed = interview_state ? interview_state === "SUCCESSFUL" : interview_completed !== false;
  return isInterviewed
    ? "Zigbee2MQTT does not support it, and so does not say what it can do"
    : "Zigbee2MQTT has not finished interviewing it. Wake it or pair it again, and run discover again";
}

function partsOf(name: string, exposes: Expose[]): Pick<Listed, "parts" | "skipped"> {
  const parts: Part[] = [];
  const skipped = new Set<string>();
  for (const expose of exposes) {
    const device = deviceOf(expose);
    if (typeof device === "string") skipped.add(device);
    else if (device) parts.push(devicePart(name, expose, device, exposes));
  }
  parts.push(...exposes.filter(isUsualReading).map((feature) => sensorPart(name, feature)));
  if (parts.length === 0 && skipped.size === 0) {
    parts.push(...exposes.filter(isOtherReading).map((feature) => sensorPart(name, feature)));
    if (parts.length === 0) skipped.add(nothingToUseIn(exposes));
  }
  return { parts, skipped: [...skipped] };
}

function nothingToUseIn(exposes: Expose[]): string {
  const names = clip(exposes.map(({ name, type }) => name ?? type).join(", "), 120);
  return `it has nothing to switch, and no reading that a policy is likely to need${names && `. It offers: ${names}`}`;
}

function devicePart(name: string, expose: Expose, { kind = "", ...keys }: Part["settings"], all: Expose[]): Part {
  const { type, endpoint } = expose;
  const isPowerOfThermostat = kind === "relay" && all.some((other) => other.type === "climate");
  // A part with no property is the device's main one, and gets the device's plain name.
  const ownDetail = keys.property && (endpoint ?? (type === "fan" ? type : String(keys.property)));
  const detail = String(ownDetail ?? (isPowerOfThermostat ? "power" : ""));
  const settings = { kind, driver: "zigbee2mqtt", name, ...keys };
  return { words: `${name} ${detail}`, display: displayFor(name, detail), settings };
}

function sensorPart(name: string, feature: Feature): Part {
  const { property = feature.name ?? "", unit } = feature;
  const detail = property.replaceAll("_", " ");
  const isNamedAfterIt = name.toLowerCase().replaceAll("_", " ").endsWith(detail);
  return {
    words: isNamedAfterIt ? name : `${name} ${detail}`,
    display: { ...displayFor(name, property === "contact" ? "closed" : isNamedAfterIt ? "" : detail), unit },
    settings: { driver: "zigbee2mqtt", name, property, ...meaningsOf(feature) },
    fact: factTypeOf(feature),
  };
}

/** Zigbee2MQTT has no rooms. Its manual suggests a name such as `Kitchen/Ceiling light`, so the folder is the room. */
function displayFor(name: string, detail: string): Part["display"] {
  const [label = name, room] = name.split("/").reverse();
  return { label: `${label} ${detail}`, room };
}
