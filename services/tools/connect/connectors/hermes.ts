import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Document, isCollection, isScalar, isSeq } from "yaml";
import { hermesHome, loaderFor, MANIFEST } from "../../../../adapters/hosts/hermes/loader.ts";
import { attempt } from "../../../../adapters/hosts/shared/files.ts";
import { type JsonObject, readPath } from "../../../../core/base/json.ts";
import { type CheckResult, failure, ok, warning } from "../../doctor/check.ts";
import type { Connector } from "../connector.ts";
import { isOurLoader, isSwitchedOn, missingPathIn, wholeFile } from "../plugin-loader.ts";
import { editYamlSection, parseYamlSettings } from "../yaml-section.ts";

const NAME = "skillguard";
const ENABLED = ["plugins", "enabled"];

const configIn = (home: string) => join(home, "config.yaml");
const loaderIn = (home: string) => join(home, "plugins", NAME, "__init__.py");
const manifestIn = (home: string) => join(home, "plugins", NAME, "plugin.yaml");

export const HERMES_CONNECTOR: Connector = {
  role: "host",
  usualFile: () => configIn(hermesHome()),
  entries: { addTo: enable, removeFrom: disable },
  otherFiles: (file) => ({
    [loaderIn(dirname(file))]: wholeFile(loaderFor),
    [manifestIn(dirname(file))]: wholeFile(() => MANIFEST),
  }),
  ownFolder: (file) => dirname(loaderIn(dirname(file))),
  check,
};

function isListed(list: "enabled" | "disabled", settings: JsonObject): boolean {
  const names = readPath(settings, ["plugins", list]);
  return Array.isArray(names) && names.includes(NAME);
}

function enable(text: string): string {
  const settings = parseYamlSettings(text);
  if (isListed("disabled", settings))
    throw new Error(`it has ${NAME} in plugins.disabled, so nothing would be guarded`);
  if (isListed("enabled", settings)) return text;
  return editYamlSection(text, "plugins", (section) => {
    if (section.get("plugins") == null) section.set("plugins", section.createNode({}));
    if (section.getIn(ENABLED) == null) section.setIn(ENABLED, section.createNode([]));
    if (!isSeq(section.getIn(ENABLED))) throw new Error("plugins.enabled is not a list");
    section.addIn(ENABLED, NAME);
  });
}

function disable(text: string): string {
  if (!isListed("enabled", parseYamlSettings(text))) return text;
  return editYamlSection(text, "plugins", (section) => {
    const names = section.getIn(ENABLED);
    if (isSeq(names)) names.items = names.items.filter((name) => !isScalar(name) || name.value !== NAME);
    for (const path of [ENABLED, ["plugins"]]) removeIfEmpty(section, path);
  });
}

function removeIfEmpty(section: Document, path: string[]): void {
  const node = section.getIn(path);
  if (isCollection(node) && node.items.length === 0 && !node.commentBefore && !node.comment) section.deleteIn(path);
}

/** Each of Hermes's profiles is a home of its own, with its own plugins. */
function check(): CheckResult {
  if (!existsSync(hermesHome())) return ok("Hermes is not set up for this user");
  const profiles = join(hermesHome(), "profiles");
  const others = (attempt(() => readdirSync(profiles)) ?? []).map((name) => join(profiles, name));
  const homes = [hermesHome(), ...others.filter((home) => existsSync(configIn(home)))];
  const unconnected = homes.filter((home) => !existsSync(loaderIn(home)) && !isListed("enabled", settingsIn(home)));
  const connected = homes.filter((home) => !unconnected.includes(home));
  if (connected.length === 0) return ok("Hermes is not connected for this user, so its tool calls are not reviewed");

  if (isSwitchedOn("HERMES_SAFE_MODE"))
    return failure("HERMES_SAFE_MODE is set, so Hermes loads no plugin and runs unguarded", "Unset that variable");
  const [fault] = connected.flatMap((home) => faultIn(home) ?? []);
  if (fault) return fault;
  return unconnected[0]
    ? warning(`the profile in ${unconnected[0]} has no plugin, so it runs unguarded`, connectCommand(unconnected[0]))
    : ok("the plugin is enabled, though not in force under --safe-mode");
}

const connectCommand = (home: string) => `skillguard connect hermes --credential FILE --write '${configIn(home)}'`;

/** Hermes goes by its defaults if it cannot read its settings, and by default no plugin is enabled. */
const settingsIn = (home: string) => attempt(() => parseYamlSettings(readFileSync(configIn(home), "utf8"))) ?? {};

function faultIn(home: string): CheckResult | undefined {
  const unguarded = (why: string, fix = connectCommand(home)) => failure(`${why}, so Hermes runs unguarded`, fix);
  const settings = settingsIn(home);
  if (isListed("disabled", settings))
    return unguarded(`${configIn(home)} has ${NAME} in plugins.disabled`, `hermes plugins enable ${NAME}`);
  if (!isListed("enabled", settings))
    return unguarded(`the plugin is installed, but ${configIn(home)} does not enable it`);
  const absent = [loaderIn(home), manifestIn(home)].find((file) => !isOurLoader(file));
  if (absent) return unguarded(`${absent} is missing, or is not Skillguard's`);
  const missing = missingPathIn(loaderIn(home));
  return missing
    ? failure(`the plugin needs ${missing}, which is gone, so every tool call is denied`, connectCommand(home))
    : undefined;
}
