import { isObject, readPath } from "../base/json.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import { findTool, type HostId } from "../hosts/index.ts";
import type { ParamNames } from "../hosts/profile.ts";

/** One line of shell, with the environment variables that its call sets. */
export interface ShellCall {
  command: string;
  /** The parameter that holds the command. */
  param: string;
  env: Record<string, string>;
}

/** Returns the line of shell that a call would run. A call with no such line, or with several, cannot be confined. */
export function shellCallOf({ tool: name, params }: ToolCall, host: HostId | undefined): ShellCall | undefined {
  const tool = findTool(name, host);
  if (tool?.kind !== "shell") return undefined;
  const valuesOf = (names: ParamNames = []) =>
    names.map((param) => readPath(params, param.split("."))).filter((value) => value !== undefined && value !== null);
  const [param = "", ...others] = tool.command.filter((one) => valuesOf([one]).length > 0);
  const [command] = valuesOf([param]);
  if (typeof command !== "string" || others.length > 0) return undefined;
  const variables = valuesOf(tool.env).filter(isObject).flatMap(Object.entries);
  return { command, param, env: Object.fromEntries(variables.map(([key, value]) => [key, String(value)])) };
}
