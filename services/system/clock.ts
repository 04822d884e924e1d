import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { MINUTE, type Seconds } from "../../core/base/time.ts";
import type { Clock } from "../../core/ports/clock.ts";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";
const SLOWEST_POLL: Seconds = 10 * MINUTE;
const TIMEDATED = ["org.freedesktop.timedate1", "/org/freedesktop/timedate1", "org.freedesktop.timedate1"];

/** The ways to ask whether a time service is on, and whether it has synchronised. */
const QUERIES = [
  { program: "timedatectl", args: ["show"], answer: /^NTP=(yes|no)$.*^NTPSynchronized=(yes|no)$/ms },
  // timedatectl also reads the battery clock, and fails if that battery is flat (systemd/systemd#31854).
  {
    program: "busctl",
    args: ["get-property", ...TIMEDATED, "NTP", "NTPSynchronized"],
    answer: /^b (true|false)\nb (true|false)$/m,
  },
];

/** `settled` means that the time service has synchronised, or is switched off. */
type TimeServiceState = "settled" | "waiting" | "no_answer";

/**
 * Starts the real clock, and asks the time service every `pollEvery` until it has synchronised or is switched off.
 * On a machine with no time service to ask, the clock is trusted.
 * Once the service has said that it is not synchronised, the clock is distrusted until the service says otherwise.
 */
export async function startClock(pollEvery: Seconds = 2): Promise<Clock & { stop(): void }> {
  let isWaiting = false;
  let isStopped = false;
  let timer: NodeJS.Timeout | undefined;

  async function poll(lastDelay: Seconds): Promise<void> {
    const state = await askTimeService();
    if (state !== "no_answer") isWaiting = state === "waiting";
    if (state === "settled" || isStopped) return;
    // A container never gets an answer, so it asks less and less often.
    const delay = isWaiting ? pollEvery : Math.min(2 * lastDelay, SLOWEST_POLL);
    timer = setTimeout(() => void poll(delay), delay * 1000).unref();
  }
  await poll(pollEvery);

  return {
    now: () => Date.now() / 1000,
    monotonic: () => performance.now() / 1000,
    boot: existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "utf8").trim() : randomUUID(),
    synchronised: () => !isWaiting,
    stop() {
      isStopped = true;
      clearTimeout(timer);
    },
  };
}

async function askTimeService(): Promise<TimeServiceState> {
  for (const { program, args, answer } of QUERIES) {
    const { output, hung } = await run(program, args);
    // A service that hangs may still be booting.
    if (hung) return "waiting";
    const [, isOn, isSynchronised] = answer.exec(output)?.map((word) => word === "yes" || word === "true") ?? [];
    if (isOn !== undefined) return isOn && !isSynchronised ? "waiting" : "settled";
  }
  return "no_answer";
}

function run(program: string, args: string[]): Promise<{ output: string; hung: boolean }> {
  return new Promise((resolve) => {
    execFile(program, args, { timeout: 5000 }, (error, output) => resolve({ output, hung: Boolean(error?.killed) }));
  });
}
