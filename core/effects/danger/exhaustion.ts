// Using up the machine. The sandbox limits what a call can reach, and not how much of the machine it takes.
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import type { Process } from "../engine/process.ts";

/** Stands for the output of a program that never stops printing. */
export const ENDLESS_OUTPUT = `${UNKNOWN_TEXT}\u221e`;
export const isEndlessDevice = (path: string) => /^\/dev\/(zero|u?random)$/.test(path);

const HUGE_BYTES = 5 * 2 ** 30;

/** Reads a size such as `4096`, `1M` or `10GiB`. Any other text gives NaN. */
export function bytesIn(size: string): number {
  const [, digits, unit] = /^\+?(\d+)([kmgtp])?i?b?$/i.exec(size) ?? [];
  return Number(digits) * 1024 ** (unit ? "kmgtp".indexOf(unit.toLowerCase()) + 1 : 0);
}

export const isHuge = (bytes: number) => bytes >= HUGE_BYTES;

export type Resource = "processes" | "processors" | "disk" | "memory or disk";

export function noteExhaustion({ trace }: Process, resource: Resource): void {
  // A busy processor only slows the machine.
  const meaning = resource === "processors" ? undefined : "exhaustion";
  trace.addIfConfined("persistence", `it can use up the machine's ${resource}`, { meaning });
}
