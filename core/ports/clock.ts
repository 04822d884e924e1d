import type { Instant, Seconds } from "../base/time.ts";

export interface Clock {
  /** Wall time, which can step forward or back. */
  now(): Instant;
  /** Time from an arbitrary start, which never steps. */
  monotonic(): Seconds;
  /** Names this boot of the machine. */
  boot: string;
  /** False while a running time service reports that it has not synchronised the clock since boot. */
  synchronised(): boolean;
}
