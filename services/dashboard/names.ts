// What the page calls devices, facts and actions: by their labels, and by a tidied id where the config gives none.
import { unitOf, withUnit } from "../../core/base/labels.ts";
import { formatExactDuration } from "../../core/base/time.ts";
import { escapeText, oneLine, title } from "./format.ts";
import type { Home } from "./live.ts";

export type Device = Home["devices"][number];
export type Fact = Home["facts"][number];

const VERB_WORDS = new Map([
  ["on", "Turn on"],
  ["off", "Turn off"],
]);

/** A verb as a button says it, such as "Unlock" or "Turn on". */
export const verbName = (verb: string) => VERB_WORDS.get(verb) ?? title(verb);

/** Adds the room to a name that something else in `all` has too. */
function distinct(own: { label?: string; room?: string }, id: string, all: { label?: string }[]): string {
  const isShared = own.label && own.room && all.filter(({ label }) => label === own.label).length > 1;
  return escapeText(isShared ? `${own.label} (${own.room})` : (own.label ?? title(id)));
}

/** Names a device, such as "Front door". A device that has been removed is named by its id. */
export const deviceName = ({ devices }: Pick<Home, "devices">, id: string) =>
  distinct(devices.find((device) => device.id === id) ?? {}, id, devices);

/** Names a fact, such as "Smoke (Kitchen)". */
export const factName = ({ facts }: Pick<Home, "facts">, id: string) =>
  distinct(facts.find(({ fact }) => fact === id) ?? {}, id, facts);

/** Words a fact's value, such as "Yes" or "19.5 °C". */
export function valueName({ unit }: Pick<Fact, "unit">, value: unknown): string {
  if (value === undefined) return "Not known";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return escapeText(withUnit(value, unit));
  return oneLine([value].flat().join(", "), 80) || "Empty";
}

/** How each argument of the built-in kinds joins its action. */
const PREPOSITIONS = new Map(Object.entries({ temperature: "to", position: "to", brightness: "at", seconds: "for" }));

function argumentWords(device: Device | undefined, name: string, value: unknown): string {
  const preposition = device && device.kind !== "generic" && PREPOSITIONS.get(name);
  if (typeof value !== "number") return `with ${name.replaceAll("_", " ")} ${JSON.stringify(value)}`;
  if (preposition && name === "seconds") return `${preposition} ${formatExactDuration(value)}`;
  return `${preposition || `with ${name.replaceAll("_", " ")}`} ${withUnit(value, device && unitOf(name, device))}`;
}

/** Words an action, such as "Unlock Front door" or "Set Heating to 21 °C". A tool's name is left as it is. */
export function actionName(home: Pick<Home, "devices">, action: string, args: object = {}): string {
  const [, verb, id] = /^([^(]+)\((.+)\)$/.exec(action) ?? [];
  if (!verb || !id) return oneLine(action);
  const device = home.devices.find((each) => each.id === id);
  const words = Object.entries(args).map(([name, value]) => escapeText(argumentWords(device, name, value)));
  return `${oneLine(verbName(verb))} ${deviceName(home, id)} ${words.join(", ")}`.trim();
}
