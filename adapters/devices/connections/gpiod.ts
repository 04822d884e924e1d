import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { codeOf } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { Misconfigured } from "./stay-connected.ts";

/**
 * A Pi goes on driving a line after the program that set it has died. So a shell holds the line for us until its time
 * is up or our end of a pipe closes, as it does however we die, and then sets it inactive.
 * The arguments are gpioset's, which we make from numbers and a chip's name alone.
 */
const HOLD_SCRIPT = `
trap : HUP INT PIPE TERM
exec 3<&0
gpioset $1 & holder=$!
{ read -r _ <&3; kill $holder; } >/dev/null 2>&1 & watcher=$!
wait $holder 2>/dev/null; status=$?
kill $holder $watcher 2>/dev/null; wait 2>/dev/null
gpioset $2
exit $status`;

const LIBGPIOD_1 = {
  once: "--mode=exit",
  untilKilled: "--mode=signal",
  timed: (ms: number) => `--mode=time --sec=${Math.floor(ms / 1000)} --usec=${(ms % 1000) * 1000}`,
  longest: Infinity,
};
const LIBGPIOD_2 = {
  once: "--toggle 0",
  untilKilled: "",
  timed: (ms: number) => `--toggle ${ms}ms,0`,
  // Versions 2.0 and 2.1 count a period in microseconds, in an int, and refuse a longer one.
  longest: 2147,
};

const POLL_MS = 10;

export interface LineHolder {
  /** Resolves when the line has been released, to gpioset's error message if it failed. */
  ended: Promise<string | undefined>;
  /** Resolves once the kernel shows the line as ours, or the hold has run its time. */
  taken(): Promise<void>;
  release(): Promise<void>;
}

export interface GpioLine {
  /** Drives the line for `seconds` if gpioset can count that long, and otherwise until the hold is released. */
  hold(active: boolean, seconds?: Seconds): LineHolder;
  canTime(seconds: Seconds): boolean;
}

async function run(program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { timeout: 5000 })).stdout;
  } catch (error) {
    if (codeOf(error) === "ENOENT") throw new Misconfigured(`${program} is not installed; it is in the package gpiod`);
    throw error;
  }
}

/** Finds a line that nothing else holds, through the tools of libgpiod 1 or 2. */
export async function findLine({ chip: wanted, line, active: polarity }: DeviceOn<"gpio">): Promise<GpioLine> {
  const isVersion1 = /\bv1\./.test(await run("gpioset", "--version"));
  const chips = [...(await run("gpiodetect")).matchAll(/^(gpiochip\d+) \[(.*)\]/gm)].map((match) => match.slice(1));
  const [chip] = chips.find((names) => names.includes(wanted)) ?? [];
  if (!chip) throw new Misconfigured(unknownNameMessage("chip", wanted, chips.flat()));

  const onChip = isVersion1 ? [chip] : ["--chip", chip];
  const row = async () => new RegExp(`^\\s*line\\s+${line}:.*`, "m").exec(await run("gpioinfo", ...onChip))?.[0];
  const before = await row();
  if (before === undefined) throw new Misconfigured(`${chip} has no line ${line}`);
  if (/\[used|consumer=/.test(before)) throw new Error("another program holds it");

  const modes = isVersion1 ? LIBGPIOD_1 : LIBGPIOD_2;
  const argumentsFor = (active: boolean, mode: string) =>
    [polarity === "low" ? "--active-low" : "", mode, ...onChip, `${line}=${Number(active)}`].join(" ");

  const canTime = (seconds: Seconds) => seconds <= modes.longest;

  function hold(active: boolean, seconds?: Seconds): LineHolder {
    const mode = seconds && canTime(seconds) ? modes.timed(Math.ceil(seconds * 1000)) : modes.untilKilled;
    const holding = argumentsFor(active, mode);
    // In a process group of its own, so that Ctrl-C cannot kill the shell before it has made the line safe.
    const shell = spawn("/bin/sh", ["-c", HOLD_SCRIPT, "sh", holding, argumentsFor(false, modes.once)], {
      detached: true,
      stdio: ["pipe", "ignore", "pipe"],
    });
    let stderr = "";
    let isOver = false;
    shell.stdin.on("error", () => {});
    shell.stderr.on("data", (text) => {
      stderr ||= String(text).trim();
    });
    const ended = once(shell, "close").then(
      ([status]) => (status === 0 ? undefined : stderr || "gpioset was stopped"),
      (error) => String(error),
    );
    void ended.then(() => {
      isOver = true;
    });

    return {
      ended,
      async taken() {
        while (!isOver && !(await row())?.includes("gpioset")) await sleep(POLL_MS);
        const failure = isOver && (await ended);
        if (failure) throw new Error(failure);
      },
      async release() {
        shell.stdin.end();
        await ended;
      },
    };
  }

  return { hold, canTime };
}
