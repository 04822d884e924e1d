// What the page calls devices, facts and actions: by their labels, and by a tidied id where the config gives none.
import { deviceIn, unitOf, withUnit } from "../../core/base/labels.ts";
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

/** Words an action, such as "Unlock Front door" or "Set Heating: temperature 21 °C". A tool's name is left as it is. */
export function actionName(home: Pick<Home, "devices">, action: string, args: object = {}): string {
  const [, verb, id] = /^([^(]+)\((.+)\)$/.exec(action) ?? [];
  if (!verb || !id) return oneLine(action);
  const device = deviceIn(action, new Map(home.devices.map((each) => [each.id, each])));
  const words = Object.entries(args).map(([name, value]) => {
    const unit = device && unitOf(name, device);
    if (name === "seconds" && unit === "s") return `${value} s`;
    return `${name.replaceAll("_", " ")} ${typeof value === "number" ? withUnit(value, unit) : JSON.stringify(value)}`;
  });
  return `${oneLine(verbName(verb))} ${deviceName(home, id)}${words.length > 0 ? `: ${oneLine(words.join(", "), 2000)}` : ""}`;
}
