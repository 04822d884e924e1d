import { existsSync } from "node:fs";
import { configDir, loaderFile, loaderFor } from "../../../../adapters/hosts/opencode/loader.ts";
import { type CheckResult, failure, ok } from "../../doctor/check.ts";
import type { Connector } from "../connector.ts";
import { isOurLoader, isSwitchedOn, missingPathIn, wholeFile } from "../plugin-loader.ts";

const IN_PLUGIN_FOLDER = /\/plugins?\/[^/]+\.(js|ts)$/;

export const OPENCODE_CONNECTOR: Connector = {
  role: "host",
  usualFile: loaderFile,
  entries: wholeFile(loaderFor),
  advice: (_credential, file) =>
    file === undefined || IN_PLUGIN_FOLDER.test(file)
      ? []
      : [`OpenCode will not find ${file} by itself. Add it to the list "plugin" in opencode.json.`],
  check,
};

function check(): CheckResult {
  if (!existsSync(configDir())) return ok("OpenCode is not set up for this user");
  if (!isOurLoader(loaderFile()))
    return ok("OpenCode is not connected for this user, so its tool calls are not reviewed");
  if (isSwitchedOn("OPENCODE_PURE"))
    return failure("OPENCODE_PURE is set, so OpenCode loads no plugin and runs unguarded", "Unset that variable");
  const missing = missingPathIn(loaderFile());
  return missing
    ? failure(
        `the plugin needs ${missing}, which is gone, so every tool call is denied`,
        "skillguard connect opencode --credential FILE --write",
      )
    : ok("the plugin is installed, though not in force under --pure");
}
