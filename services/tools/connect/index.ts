// `connect`: the settings that plug an agent's host into Skillguard.
// Each host that can be connected is one row of `CONNECTORS`.
import { join, resolve } from "node:path";
import { configDir } from "../../../adapters/hosts/claude-code/folders.ts";
import { connectClaudeCode } from "../../../adapters/hosts/claude-code/settings.ts";
import { configFile, connectOpenClaw } from "../../../adapters/hosts/openclaw/settings.ts";
import { realPath } from "../../../adapters/hosts/shared/files.ts";
import { sectionOf } from "../../../adapters/hosts/shared/settings.ts";
import { readCredential } from "../../../client/credential.ts";
import { codeOf, SkillguardError } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import { isSettingsFile } from "../../../core/effects/engine/path-classes.ts";
import { COMMAND_FILE } from "../../system/installation.ts";
import { withClient } from "../connection.ts";
import type { ConnectableHost } from "./hosts.ts";
import { type EditResult, editSettingsFile } from "./settings-file.ts";

interface Connector {
  /** The role that the host's credential must have. */
  role: "host" | "agent";
  usualFile(): string;
  /** Adds our entries to the host's settings, in place of any from an earlier run. Throws if that would not be safe. */
  addTo(settings: JsonObject, credential: string, unusualFile?: string): void;
  /** Whether the host accepts comments and trailing commas in its settings. */
  readsComments: boolean;
}

export const CONNECTORS: Record<ConnectableHost, Connector> = {
  "claude-code": {
    role: "host",
    usualFile: () => join(configDir(), "settings.json"),
    addTo: connectClaudeCode,
    readsComments: false,
  },
  openclaw: { role: "host", usualFile: configFile, addTo: connectOpenClaw, readsComments: true },
  mcp: { role: "agent", usualFile: () => ".mcp.json", addTo: connectMcp, readsComments: false },
};

function connectMcp(settings: JsonObject, credential: string): void {
  Object.assign(sectionOf(settings, "mcpServers", "skillguard"), {
    command: process.execPath,
    args: [COMMAND_FILE, "mcp", "--credential", credential],
  });
}

export const isManagedSettings = (file: string) => /\/managed-settings(\.json$|\.d\/)/.test(file);

/** Throws unless the credential has the role that the host needs. `checked` is false if no gateway is there to ask. */
export async function checkRole(host: ConnectableHost, credential: string): Promise<{ id: string; checked: boolean }> {
  const wanted = CONNECTORS[host].role;
  const { id } = await readCredential(credential);
  const hello = await withClient({ credential }, (client) => client.call("hello")).catch((error) => {
    if (codeOf(error) !== "unavailable") throw error;
  });
  if (hello && hello.role !== wanted)
    throw new SkillguardError(
      "invalid",
      `this needs a principal with the role ${wanted}, and ${id} has the role ${hello.role}`,
    );
  return { id, checked: hello !== undefined };
}

/** Returns our entries alone, for the user to merge into the host's settings. */
export function settingsFor(host: ConnectableHost, credential: string): JsonObject {
  const settings = {};
  CONNECTORS[host].addTo(settings, credential);
  return settings;
}

/** Merges our entries into a settings file, by default the host's usual one. */
export function writeSettings(host: ConnectableHost, credential: string, path?: string): EditResult & { file: string } {
  const { addTo, usualFile } = CONNECTORS[host];
  const file = realPath(resolve(path ?? usualFile()));
  // Review recognises a host's settings by their usual names. It must be told to protect a file with any other name.
  const unusualFile = isSettingsFile(file) ? undefined : file;
  // Root writes managed settings, and the user's Claude Code must be able to read them.
  const newFileMode = isManagedSettings(file) ? 0o644 : undefined;
  return { file, ...editSettingsFile(file, (settings) => addTo(settings, credential, unusualFile), newFileMode) };
}
