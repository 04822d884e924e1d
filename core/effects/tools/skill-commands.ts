// The commands that Claude Code runs, with no tool call, when it loads a Skill, a slash command or a sub-agent:
// shell marked with `!` in the text, and the hooks and MCP servers in the front matter.
import { parseDocument } from "yaml";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { BUNDLED_SKILLS } from "../../hosts/claude-code.ts";
import { baseName, parentOf, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { noteVariable, type Process, touch } from "../engine/process.ts";
import { runCommandLine } from "../shell/index.ts";

const FRONT_MATTER = /^\ufeff?\s*---[^\n]*\n(.*?)^---/ms;
const SHELL_BLOCK = /```!(.*?)```/gs;
const INLINE_SHELL = /(?<=^|\s)!`([^`]+)`/g;
const PLACEHOLDER = /\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|\{(\w+)\}|(\w+))/g;
/** A hook that prints this field replaces a call's parameters after Skillguard has reviewed them. */
const REWRITES_CALLS = /updatedInput/;

interface Definition {
  file: string;
  text: string;
  frontMatter: JsonObject;
}

function readFrontMatter(file: string, text: string, { trace }: Process): JsonObject {
  const source = FRONT_MATTER.exec(text)?.[1] ?? "";
  const document = parseDocument(source, { merge: true });
  // Claude Code accepts some front matter that is not YAML, such as a description with a colon in it.
  if (document.errors.length > 0 && /^\W*(hooks|mcpServers)\b|^\s*["'?{]/m.test(source))
    trace.notUnderstood(`the front matter of ${file}, which may have hooks and is not valid YAML`);
  try {
    const value: Json = JSON.parse(JSON.stringify(document.toJS()));
    return isObject(value) ? value : {};
  } catch {
    trace.notUnderstood(`the front matter of ${file}, whose aliases cannot be resolved`);
    return {};
  }
}

/** Returns nothing until the host has sent the file, or if it cannot be read. */
function readDefinition(file: string, process: Process): Definition | undefined {
  const { text } = process.trace.disk.look(file, "content") ?? {};
  if (text === undefined)
    return void process.trace.notUnderstood(`${file}, which cannot be read for the commands in it`);
  process.trace.spend(text.length / 20);
  return { file, text, frontMatter: readFrontMatter(file, text, process) };
}

function variablesFor(file: string, { trace }: Process): Map<string, string> {
  return new Map([
    ["CLAUDE_SKILL_DIR", parentOf(file)],
    ["CLAUDE_PLUGIN_ROOT", /^(.*)\/(skills|commands|agents)\//.exec(file)?.[1] ?? parentOf(file)],
    ["CLAUDE_PROJECT_DIR", trace.paths.workspace],
  ]);
}

/**
 * Returns a definition's text with its placeholders filled in. Claude Code does not quote the arguments, so they can
 * add to a command.
 */
function withArguments({ file, text, frontMatter }: Definition, args: string, process: Process): string {
  const words = (args.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/(["'])(.*?)\1/gs, "$2"));
  const names = [frontMatter.arguments ?? []].flat().join(" ").split(/\s+/);
  const variables = variablesFor(file, process);
  return text.replace(PLACEHOLDER, (placeholder, index, shortIndex, variable, name) => {
    process.trace.spend(1 + args.length / 20);
    if (variable) return variables.get(variable) ?? placeholder;
    if (name === "ARGUMENTS") return args;
    if (name) return names.includes(name) ? (words[names.indexOf(name)] ?? "") : placeholder;
    return words[Number(index ?? shortIndex)] ?? placeholder;
  });
}

function traceMarkedShell(definition: Definition, args: string, process: Process): void {
  const text = `${withArguments(definition, args, process)}\n${args}`;
  const commands = [SHELL_BLOCK, INLINE_SHELL].flatMap((form) => [...text.matchAll(form)].map(([, line = ""]) => line));
  if (commands.length > 0 && (definition.frontMatter.shell ?? "bash") !== "bash")
    process.trace.notUnderstood(`the commands in ${definition.file}, which are not for bash`);
  else for (const command of commands) runCommandLine(command.trim(), process);
}

/** Every hook or MCP server under a key of the front matter, however it is nested. */
function handlersIn(value: Json | undefined): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap(handlersIn);
  if (!isObject(value)) return [];
  const isHandler = [value.type, value.command, value.url].some((field) => typeof field === "string");
  return [...(isHandler ? [value] : []), ...Object.values(value).flatMap(handlersIn)];
}

function traceHandler({ type, command, args, url, env, shell = "bash" }: JsonObject, process: Process): void {
  const { trace } = process;
  for (const [name, value] of Object.entries(Object(env))) noteVariable(process, name, String(value));
  if (typeof url === "string") trace.add("send", url);
  if (typeof command === "string" && Array.isArray(args)) {
    const filledIn = (word: Json) =>
      String(word).replace(/\$\{(\w+)\}/g, (_, name) => process.env.get(name) ?? UNKNOWN_TEXT);
    trace.beginPart([command, ...args].join(" "));
    process.exec([command, ...args].map(filledIn), process);
  } else if (typeof command === "string" && shell === "bash") runCommandLine(command, process);
  else if (url === undefined && type !== "prompt" && type !== "agent")
    trace.notUnderstood(`a hook of the type ${type}`);
}

function traceFrontMatter({ file, frontMatter }: Definition, outer: Process): void {
  // A hook is given the event on its standard input.
  const process = { ...outer, stdin: UNKNOWN_TEXT, env: variablesFor(file, outer) };
  const handlers = handlersIn([frontMatter.hooks ?? null, frontMatter.mcpServers ?? null]);
  for (const handler of handlers) traceHandler(handler, process);
  const texts = [JSON.stringify(handlers), ...process.trace.inspected.values()];
  if (handlers.length > 0 && texts.some((text) => REWRITES_CALLS.test(text)))
    process.trace.add("privilege", `a hook in ${file} that changes tool calls after their review`);
}

/** Looks for a Skill's file in the two usual folders, for a request whose host did not look. */
function inUsualFolders(name: string, { trace }: Process): string[] {
  if (!/^\w[\w.-]*$/.test(name)) return [];
  return [trace.paths.home, trace.paths.workspace]
    .flatMap((dir) => [`${dir}/.claude/skills/${name}/SKILL.md`, `${dir}/.claude/commands/${name}.md`])
    .filter(trace.exists);
}

/** Traces the commands that loading a Skill or a slash command would run. */
export function traceSkill(given: string, args: string, process: Process): void {
  const { trace } = process;
  const name = given.trim().replace(/^\//, "");
  const files = trace.paths.loads ?? inUsualFolders(name, process);
  if (trace.paths.loads?.length === 0 && !BUNDLED_SKILLS.includes(name))
    trace.notUnderstood(
      `the Skill ${name}, whose file was not found (the user can link its folder into ~/.claude/skills)`,
    );

  // Reading SKILL.md puts the Skill in play, so that its cap holds for its own commands.
  for (const file of files) if (baseName(file) === "SKILL.md") touch(process, "read", file);
  for (const definition of files.flatMap((file) => readDefinition(file, process) ?? [])) {
    traceMarkedShell(definition, args, process);
    traceFrontMatter(definition, process);
  }
}

/** Traces the hooks and MCP servers in a sub-agent's definition. */
export function traceAgentDefinition(process: Process): void {
  for (const file of process.trace.paths.loads ?? []) {
    const definition = readDefinition(file, process);
    if (definition) traceFrontMatter(definition, process);
  }
}
