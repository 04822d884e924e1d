// Gemini CLI gives a hook no id for a tool call. So the hook makes one, and finds it again when the call has ended.
import { basename } from "node:path";
import type { JsonObject } from "../../../core/base/json.ts";
import { noteOn } from "../shared/notes.ts";
import type { HookInput } from "./input.ts";

/** Gemini CLI may tidy a path, and the user may change an edit. So only what stays the same tells calls apart. */
const noteFor = ({ session_id, tool_name }: HookInput, { command, file_path }: JsonObject) =>
  noteOn("gemini", "calls", session_id, tool_name, command ?? basename(String(file_path ?? "")));

/** Remembers an allowed call, by the parameters with which it will run. */
export const rememberCall = (input: HookInput, params: JsonObject, id: string) => noteFor(input, params).add(id);

/** Returns the id of a call that has ended. Of calls that look alike it takes the last, since the user may have refused others. */
export const recallCall = (input: HookInput) => noteFor(input, input.tool_input ?? {}).take();
