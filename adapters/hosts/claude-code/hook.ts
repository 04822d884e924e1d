// The program that Claude Code runs for each hook event: hook.js CREDENTIAL [DEADLINE_SECONDS] [--settings FILE]
// Claude Code goes ahead after any failure but exit code 2, so every failure here exits with 2.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { messageOf } from "../../../core/base/errors.ts";
import { DEFAULT_DEADLINE_SEC } from "../shared/review-call.ts";
import { respondTo } from "./events.ts";

function failClosed(error: unknown): never {
  process.stderr.write(`Skillguard's hook failed, so nothing may run: ${messageOf(error)}\n`);
  process.exit(2);
}

process.on("uncaughtException", failClosed);

const { positionals, values } = parseArgs({ allowPositionals: true, options: { settings: { type: "string" } } });
const [credential, deadline = DEFAULT_DEADLINE_SEC] = positionals;
if (!credential) failClosed("it was given no credential");
const settings = { credential, deadline_sec: Number(deadline), settings_file: values.settings };
const output = await respondTo(JSON.parse(readFileSync(0, "utf8")), settings);
if (output) process.stdout.write(`${JSON.stringify(output)}\n`);
