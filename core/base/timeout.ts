import type { Seconds } from "./time.ts";

/** Node fires any timer that is longer than this at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Returns a signal that aborts when `signal` does, or with a TimeoutError after `timeout`. It keeps no process alive.
 *
 * Use this instead of passing `AbortSignal.timeout` to `AbortSignal.any`. Node 20 garbage-collects a timeout signal
 * that only `any` refers to, and the timeout then never fires (nodejs/node#57736).
 */
export function withTimeout(signal: AbortSignal, timeout: Seconds): AbortSignal {
  const timer = new AbortController();
  const expire = () => timer.abort(new DOMException("The operation timed out.", "TimeoutError"));
  setTimeout(expire, Math.min(Math.ceil(timeout * 1000), LONGEST_TIMER_MS)).unref();
  return AbortSignal.any([signal, timer.signal]);
}
