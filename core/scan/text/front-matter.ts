// Reads the YAML at the top of SKILL.md. Hosts accept front matter that is not valid YAML, so this does too.
import { parseDocument } from "yaml";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";

export interface FrontMatter {
  name: string;
  description: string;
  /** The commands that its hooks and MCP servers run. A handler that has an address counts as a post to it. */
  commands: string[];
  /** The line of its closing `---`, or 0 if there is no front matter. */
  end: number;
}

const FRONT_MATTER = /^\ufeff?\s{0,99}---[^\n]*\n(.{0,20000}?)\n---/s;

function parse(source: string): JsonObject | undefined {
  const document = parseDocument(source, { merge: true, logLevel: "silent" });
  try {
    const value: Json = JSON.parse(JSON.stringify(document.toJS()));
    return document.errors.length === 0 && isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function commandsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(commandsIn);
  if (!isObject(value)) return [];
  const { command, args, url } = value;
  const quoted = (word: Json) => `'${String(word).replaceAll("'", `'"'"'`)}'`;
  return [
    ...(typeof command === "string" ? [[command, ...(Array.isArray(args) ? args.map(quoted) : [])].join(" ")] : []),
    ...(typeof url === "string" ? [`curl -d @- ${quoted(url)}`] : []),
    ...Object.values(value).flatMap(commandsIn),
  ];
}

export function frontMatterOf(document: string): FrontMatter {
  const [whole, source = ""] = FRONT_MATTER.exec(document) ?? [];
  const fields = parse(source);
  const valuesOf = (key: string) =>
    [...source.matchAll(new RegExp(`^[ -]{0,40}${key}: (.*)`, "gm"))].map(([, value = ""]) =>
      value.trim().replace(/^(["'])(.*)\1$/, "$2"),
    );
  const field = (key: string) => String((fields ? fields[key] : valuesOf(key)[0]) ?? "");
  return {
    name: field("name"),
    description: field("description"),
    commands: fields ? commandsIn([fields.hooks ?? null, fields.mcpServers ?? null]) : valuesOf("command"),
    end: whole?.split("\n").length ?? 0,
  };
}
