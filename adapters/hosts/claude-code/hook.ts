// The program that Claude Code runs for each hook event: hook.js CREDENTIAL [DEADLINE_SECONDS] [--settings FILE]
// Claude Code goes ahead after any failure but exit code 2, so every failure here ends in that.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { messageOf } from "../../../core/base/errors.ts";
import { respondTo } from "./events.ts";
import { DEADLINE_SEC } from "./settings.ts";

function refuse(error: unknown): never {
  process.stderr.write(`Skillguard's hook failed, so nothing may run: ${messageOf(error)}\n`);
  process.exit(2);
}

process.on("uncaughtException", refuse);

const { positionals, values } = parseArgs({ allowPositionals: true, options: { settings: { type: "string" } } });
const [credential, deadline = DEADLINE_SEC] = positionals;
if (!credential) refuse("it was given no credential");
const settings = { credential, deadline_sec: Number(deadline), settings_file: values.settings };
const output = await respondTo(JSON.parse(readFileSync(0, "utf8")), settings);
if (output) process.stdout.write(`${JSON.stringify(output)}\n`);
