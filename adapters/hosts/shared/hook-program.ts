// The body of a program that a host runs for each hook event: hook.js CREDENTIAL [DEADLINE_SECONDS] [--settings FILE]
// Claude Code, Codex and Gemini CLI all take exit code 2 with a reason for a no, and may go ahead after any other failure.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { messageOf } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import { DEFAULT_DEADLINE_SEC, type HostSettings } from "./review-call.ts";

/** The JSON that the hook prints for its host, or undefined to print nothing. */
export type HookOutput = JsonObject | undefined;

/** The hook gives up this long after a review's deadline, which is still before the host gives up on the hook. */
const GRACE_SEC = 25;

function failClosed(error: unknown): never {
  process.stderr.write(`Skillguard's hook failed, so nothing may run: ${messageOf(error)}\n`);
  process.exit(2);
}

/** Reads one event from standard input, and prints the answer. Every failure ends the process with exit code 2. */
export async function runHook<Event>(
  respondTo: (event: Event, settings: HostSettings) => Promise<HookOutput>,
): Promise<void> {
  process.on("uncaughtException", failClosed);
  const { positionals, values } = parseArgs({ allowPositionals: true, options: { settings: { type: "string" } } });
  const [credential, deadline = DEFAULT_DEADLINE_SEC] = positionals;
  if (!credential) failClosed("it was given no credential");
  const settings = { credential, deadline_sec: Number(deadline), settings_file: values.settings };

  const watchdog = setTimeout(failClosed, (settings.deadline_sec + GRACE_SEC) * 1000, "it did not finish in time");
  const output = await respondTo(JSON.parse(readFileSync(0, "utf8")), settings);
  clearTimeout(watchdog);
  if (output) process.stdout.write(`${JSON.stringify(output)}\n`);
}
