// Words a device or a fact for a person, from the `label`, `room` and `unit` that the config gives it.

/** How a device or a fact is shown to people. */
export interface Display {
  label?: string;
  room?: string;
  unit?: string;
}

/** Picks the label, the room and the unit out of the config of a device or a fact. */
export const displayOf = ({ label, room, unit }: Display): Display => ({ label, room, unit });

const wordsOf = (text: string) => ` ${text.toLowerCase().replaceAll(/[\s_./-]+/g, " ")} `;

/**
 * Names a device or a fact, as in "Ceiling light (Kitchen)". Without a label, the id stands in for it.
 * A name that has the room in it already, such as "Garage door", does not repeat the room.
 */
export function nameOf(id: string, { label = id, room }: Display = {}): string {
  return room === undefined || wordsOf(label).includes(wordsOf(room)) ? label : `${label} (${room})`;
}

/** The id of the device in an action. A held tool call has a tool's name in place of an action, and gives "". */
const deviceIdIn = (action: string) => /^[^(]+\((.+)\)$/.exec(action)?.[1] ?? "";

/** Finds the device that an action names. */
export const deviceIn = <Device>(action: string, devices: ReadonlyMap<string, Device>) =>
  devices.get(deviceIdIn(action));

/** Adds the device's label and room to an action, as in "unlock(front_door): Front door (Hall)", if they say more than its id. */
export function labelledAction(action: string, device: Display | undefined): string {
  const id = deviceIdIn(action);
  const name = nameOf(id, device);
  return name === id ? action : `${action}: ${name}`;
}

/** Writes a quantity, as in "21.5 °C". */
export const withUnit = (amount: number, unit: string | undefined) => (unit ? `${amount} ${unit}` : `${amount}`);

/** The units of the arguments and reported values that mean the same on every device. */
const FIXED_UNITS = new Map([
  ["position", "%"],
  ["brightness", "%"],
  ["seconds", "s"],
]);

/** Returns the unit of one of a device's arguments or reported values, such as `position` or `temperature`. */
export function unitOf(name: string, { kind, unit }: Display & { kind: string }): string | undefined {
  // Only its owner knows what the arguments of a generic device mean.
  return kind === "generic" ? unit : (FIXED_UNITS.get(name) ?? unit);
}

/** Words a device's arguments or reported values, as in "temperature 21 °C, current_temperature 19.5 °C". */
export function formatValues(values: object, device: Display & { kind: string }): string {
  const format = (name: string, value: unknown) =>
    typeof value === "number" ? withUnit(value, unitOf(name, device)) : JSON.stringify(value);
  return Object.entries(values)
    .map(([name, value]) => `${name} ${format(name, value)}`)
    .join(", ");
}
