// How a device's state is shown: its words, its colour and its icon.
import { unitOf, withUnit } from "../../../core/base/labels.ts";
import type { Tone } from "../components.tsx";
import { oneLine, title } from "../format.ts";
import type { IconName } from "../icons.tsx";
import type { Device } from "../names.ts";

const STATE_WORDS = new Map([
  ["moving", "Working…"],
  ["unknown", "Not heard from"],
]);

export const isTroubled = ({ state }: Device) => ["jammed", "offline", "unknown"].includes(state);

/** An opener is a cover that a push button works, so it can neither stop nor go to a position. */
export const isOpener = ({ kind, verbs }: Device) =>
  kind === "cover" && !verbs.includes("stop") && !verbs.includes("set");

export const quantity = (device: Device, name: string, amount: number) => withUnit(amount, unitOf(name, device));

/** The values that say more than the state does. */
function detailsOf(device: Device): string[] {
  const { kind, state, values = {} } = device;
  return Object.entries(values).flatMap(([name, amount]) => {
    const text = quantity(device, name, amount);
    if (kind === "light" && name === "brightness") return state === "on" ? text : [];
    if (kind === "cover" && name === "position") return amount > 0 && amount < 100 ? text : [];
    if (kind === "climate") return name === "temperature" ? `Set to ${text}` : `${text} now`;
    return `${name.replaceAll("_", " ")} ${text}`;
  });
}

/** Words a device's state with its values, such as "On · 40 %". */
export function stateName(device: Device): string {
  const details = detailsOf(device);
  const word = STATE_WORDS.get(device.state) ?? title(device.state.toLowerCase());
  const goesWithoutSaying = device.kind === "climate" && device.state === "on" && details.length > 0;
  return oneLine([...(goesWithoutSaying ? [] : [word]), ...details].join(" · "));
}

export function toneOf(device: Device): Tone {
  const state = device.state.toLowerCase();
  if (isTroubled(device)) return "bad";
  if (state === "locked" || (state === "closed" && isOpener(device))) return "good";
  return ["on", "open", "unlocked", "unlatched", "moving"].includes(state) ? "wait" : "quiet";
}

export function iconOf(device: Device): IconName {
  if (device.kind === "lock") return device.state.startsWith("unl") ? "unlocked" : "locked";
  if (isOpener(device)) return "opener";
  return (["light", "relay", "cover", "climate"] as const).find((kind) => kind === device.kind) ?? "generic";
}
