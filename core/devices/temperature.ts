export type TemperatureUnit = "°C" | "°F";

/** Converts a temperature to another unit, to the nearest tenth of a degree. */
export function convertTemperature(degrees: number, from: TemperatureUnit, to: TemperatureUnit): number {
  if (from === to) return degrees;
  const converted = to === "°F" ? degrees * 1.8 + 32 : (degrees - 32) / 1.8;
  return Math.round(converted * 10) / 10;
}

/** Converts a difference between two temperatures, such as a thermostat's step, to another unit. */
export function convertDifference(degrees: number, from: TemperatureUnit, to: TemperatureUnit): number {
  if (from === to) return degrees;
  return to === "°F" ? degrees * 1.8 : degrees / 1.8;
}
