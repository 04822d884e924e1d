// Reads from Codex's transcript what its hook events leave out: its own sandbox, and a shell call's other parameters.
import { readFileSync } from "node:fs";
import { type Json, readPath } from "../../../core/base/json.ts";
import { attempt } from "../shared/files.ts";
import type { HookInput } from "./input.ts";

export interface ShellFacts {
  /** True only if Codex is known to run this turn's commands with no sandbox of its own. */
  isUnsandboxed: boolean;
  /** Whether the call asks for a terminal. The transcript does not show this for a call that a script makes. */
  wantsTerminal: boolean;
}

export function shellFactsOf({ transcript_path, tool_use_id }: HookInput): ShellFacts {
  const transcript = attempt(() => readFileSync(transcript_path ?? "")) ?? Buffer.alloc(0);
  const turn = lastEntry(transcript, '"turn_context"', (entry) => readPath(entry, ["type"]) === "turn_context");
  const call = lastEntry(
    transcript,
    `"call_id":${JSON.stringify(tool_use_id)}`,
    (entry) => readPath(entry, ["payload", "type"]) === "function_call",
  );
  const params = attempt((): Json => JSON.parse(String(readPath(call, ["payload", "arguments"]))));
  return {
    isUnsandboxed: readPath(turn, ["payload", "sandbox_policy", "type"]) === "danger-full-access",
    wantsTerminal: readPath(params, ["tty"]) === true,
  };
}

/** A transcript can be very long, so only the lines that hold `mark` are parsed, from the last one back. */
function lastEntry(transcript: Buffer, mark: string, isWanted: (entry: Json | undefined) => boolean): Json | undefined {
  let rest = transcript;
  for (let at = rest.lastIndexOf(mark); at >= 0; at = rest.lastIndexOf(mark)) {
    const [start, end] = [rest.lastIndexOf("\n", at) + 1, rest.indexOf("\n", at)];
    const line = rest.toString("utf8", start, end < 0 ? undefined : end);
    const entry = attempt((): Json => JSON.parse(line));
    if (isWanted(entry)) return entry;
    rest = rest.subarray(0, start);
  }
  return undefined;
}
