import type { Instant, Seconds } from "../base/time.ts";

export interface Clock {
  /** Wall time, which can step. */
  now(): Instant;
  /** Time from an arbitrary start, which cannot. */
  monotonic(): Seconds;
  /** Names this boot of the machine. */
  boot: string;
  /** False while a running time service reports that it has not synchronised since boot. */
  synchronised(): boolean;
}
