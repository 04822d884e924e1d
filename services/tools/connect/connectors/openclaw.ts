import { configFile, connectOpenClaw } from "../../../../adapters/hosts/openclaw/settings.ts";
import { type JsonObject, readPath } from "../../../../core/base/json.ts";
import type { Connector } from "../connector.ts";
import { removeAt, removeItems } from "../json-removal.ts";
import { jsonEntries } from "../json-settings.ts";

export const OPENCLAW_CONNECTOR: Connector = {
  role: "host",
  usualFile: configFile,
  entries: jsonEntries(connectOpenClaw, disconnectOpenClaw),
};

function disconnectOpenClaw(settings: JsonObject): void {
  removeItems(settings, ["plugins", "load", "paths"], (path) => String(path).endsWith("/adapters/hosts/openclaw"));
  // An empty allow list allows every plugin, so a list that names only ours is left as it is.
  const allowed = readPath(settings, ["plugins", "allow"]);
  if (Array.isArray(allowed) && allowed.length > 1)
    removeItems(settings, ["plugins", "allow"], (id) => id === "skillguard");
  removeAt(settings, ["plugins", "entries", "skillguard"]);
}
