#!/usr/bin/env node
// The `skillguard` command. It runs what the arguments name, and turns any error into a message and an exit code.
// Users' settings name this file's built path, so it must not move.
import { CommanderError } from "commander";
import { asSkillguardError, codeOf, SkillguardError } from "../../core/base/errors.ts";
import { errorReply } from "../../core/protocol/operations/wire.ts";
import { EXIT, EXIT_FOR_ERROR, say, warn } from "./output.ts";
import { programFor } from "./program.ts";

const program = await programFor(process.argv.slice(2));

// Whoever closed the pipe, such as `head`, has read enough.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? process.exitCode : EXIT.fault));

try {
  await program.parseAsync();
} catch (cause) {
  const isUsage = cause instanceof CommanderError;
  if (!isUsage || cause.exitCode !== 0) {
    const error = isUsage ? new SkillguardError("invalid", cause.message) : asSkillguardError(cause);
    if (!isUsage) warn(error.message);
    if (program.opts().json) say(JSON.stringify(errorReply(error)));
    process.exitCode = EXIT_FOR_ERROR[error.code];
  }
}
