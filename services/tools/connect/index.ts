import { copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { configDir, managedFile } from "../../../adapters/hosts/claude-code/folders.ts";
import { connectClaudeCode } from "../../../adapters/hosts/claude-code/settings.ts";
import { configFile, connectOpenClaw } from "../../../adapters/hosts/openclaw/settings.ts";
import { realPath } from "../../../adapters/hosts/shared/files.ts";
import { sectionOf } from "../../../adapters/hosts/shared/settings.ts";
import { readCredential } from "../../../client/credential.ts";
import { codeOf, messageOf, SkillguardError } from "../../../core/base/errors.ts";
import { equal, isObject, type JsonObject } from "../../../core/base/json.ts";
import { isSettingsFile } from "../../../core/effects/engine/path-classes.ts";
import { parseSource } from "../../../core/input/document.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import type { Globals } from "../../cli/command.ts";
import { type Answer, warn } from "../../cli/output.ts";
import { readText, writePrivate } from "../../home/files.ts";
import { COMMAND_FILE } from "../../system/installation.ts";
import { ownCredential, withClient } from "../connection.ts";

function connectMcp(settings: JsonObject, credential: string): void {
  Object.assign(sectionOf(settings, "mcpServers", "skillguard"), {
    command: process.execPath,
    args: [COMMAND_FILE, "mcp", "--credential", credential],
  });
}

const HOSTS = {
  "claude-code": {
    role: "host",
    add: connectClaudeCode,
    file: () => join(configDir(), "settings.json"),
  },
  openclaw: {
    role: "host",
    add: connectOpenClaw,
    file: configFile,
  },
  mcp: { role: "agent", add: connectMcp, file: () => ".mcp.json" },
};

export type Host = keyof typeof HOSTS;

const isManaged = (file: string) => /\/managed-settings(\.json$|\.d\/)/.test(file);

function offerManagedSettings(credential: string): void {
  warn("A project can switch these hooks off with disableAllHooks. It cannot if they are in managed settings instead:");
  warn(`  sudo skillguard connect claude-code --credential '${credential}' --write '${managedFile()}'`);
  warn("Claude Code is never guarded when it is started with --bare.");
}

export async function connectHost(host: Host, options: Globals & { write?: string | true }): Promise<Answer> {
  const { role, add, file: usual } = HOSTS[host];
  const credential = resolve(ownCredential(options));
  await checkRole(credential, role);

  if (options.write === undefined) {
    const settings = {};
    add(settings, credential);
    warn(`Merge this into ${usual()}, or repeat with --write.`);
    if (host === "claude-code") offerManagedSettings(credential);
    return { json: settings, lines: JSON.stringify(settings, null, 2).split("\n") };
  }
  const file = realPath(resolve(options.write === true ? usual() : options.write));
  // Review knows a host's settings by their usual names. The hook must be told of any other.
  const changed = edit(file, (settings) => add(settings, credential, isSettingsFile(file) ? undefined : file));
  if (host === "claude-code" && !isManaged(file)) offerManagedSettings(credential);
  return {
    json: { file, changed },
    lines: [changed ? `Wrote ${file}. Restart the host to use it.` : `${file} was set up already.`],
  };
}

async function checkRole(credential: string, wanted: string): Promise<void> {
  const { id } = await readCredential(credential);
  const role = await withClient({ credential }, async (client) => (await client.call("hello")).role).catch((error) => {
    if (codeOf(error) !== "unavailable") throw error;
    warn(`The gateway is not running, so it was not checked that ${id} has the role ${wanted}.`);
    return wanted;
  });
  if (role !== wanted)
    throw new SkillguardError(
      "invalid",
      `this needs a principal with the role ${wanted}, and ${id} has the role ${role}`,
    );
}

/** Leaves the file as it is unless all of it is understood, and keeps a copy. Returns whether it changed. */
function edit(file: string, change: (settings: JsonObject) => void): boolean {
  const exists = existsSync(file);
  const text = (exists && readText(file).trim()) || "{}";
  let settings: JsonObject;
  try {
    const parsed = parseJson(text, "it");
    // For duplicate keys, one of which would be lost.
    parseSource(text.replaceAll("\t", " "), "settings.json");
    if (/:\s*-?\d{16}/.test(text)) throw new Error("it holds a number too long to be written back exactly");
    if (!isObject(parsed)) throw new Error("it is not an object");
    settings = parsed;
    change(settings);
  } catch (error) {
    const why = messageOf(error).replace(
      /is not valid JSON.*/s,
      "is not plain JSON, which has no comments or trailing commas",
    );
    throw new SkillguardError("invalid", `${file} was left as it is: ${why}. Leave out --write, and merge by hand`);
  }
  if (equal(settings, JSON.parse(text))) return false;

  mkdirSync(dirname(file), { recursive: true });
  if (exists) copyFileSync(file, `${file}.before-skillguard`);
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? 2;
  // Root writes managed settings, and the user's Claude Code must be able to read them.
  const newMode = isManaged(file) ? 0o644 : undefined;
  writePrivate(file, `${JSON.stringify(settings, null, indent)}\n`, exists ? statSync(file).mode : newMode);
  return true;
}
