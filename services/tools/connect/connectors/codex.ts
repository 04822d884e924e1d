import { existsSync } from "node:fs";
import { join } from "node:path";
import { askCodex, type CodexState } from "../../../../adapters/hosts/codex/app-server.ts";
import { codexHome, configFolders } from "../../../../adapters/hosts/codex/folders.ts";
import { connectCodex, EVENTS } from "../../../../adapters/hosts/codex/settings.ts";
import { attempt } from "../../../../adapters/hosts/shared/files.ts";
import { isHookOf, ourHooksFor } from "../../../../adapters/hosts/shared/hook-settings.ts";
import { messageOf } from "../../../../core/base/errors.ts";
import { type Json, readPath } from "../../../../core/base/json.ts";
import { formatList } from "../../../../core/base/text.ts";
import { readText } from "../../../home/files.ts";
import { type CheckResult, failure, ok, warning } from "../../doctor/check.ts";
import type { Connector } from "../connector.ts";
import { removeHooks } from "../json-removal.ts";
import { jsonEntries, parseSettings, plainJsonAdvice } from "../json-settings.ts";
import { missingFile } from "./hook-files.ts";

const RECONNECT = "skillguard connect codex --credential FILE --write";
const TRUST = "Start codex, type /hooks, and trust and enable each of Skillguard's four hooks";
const NO_TERMINALS = "Set unified_exec_tty = false under [features] in Codex's config.toml";

export const CODEX_CONNECTOR: Connector = {
  role: "host",
  usualFile: () => join(codexHome(), "hooks.json"),
  entries: jsonEntries(connectCodex, (settings) => removeHooks(settings, "codex")),
  advice: (_credential, file) => [
    ...plainJsonAdvice(file),
    `Codex is not guarded until you trust the hooks. ${TRUST}.`,
    `No hook sees what the agent types into a terminal. ${NO_TERMINALS}.`,
    "While Codex's own sandbox is on, it holds the commands in place of Skillguard's, and review allows only those that it can show to stay in the project.",
    "That leaves out many builds and installs. To have an owner approve those, set review.without_model: hold in skillguard.yaml.",
  ],
  check: checkHooks,
};

/** Checks that our hooks are in force in the current folder. */
async function checkHooks(): Promise<CheckResult> {
  if (!existsSync(codexHome())) return ok("Codex is not set up for this user");
  const installed = configFolders(process.cwd())
    .map((folder) => attempt(() => parseSettings(readText(join(folder, "hooks.json")))))
    .flatMap((settings) => EVENTS.flatMap((event) => ourHooksFor("codex", event, settings)));
  if (installed.length === 0) return ok("Codex is not connected for this user, so its tool calls are not reviewed");
  const gone = missingFile(installed);
  if (gone) return failure(`the hooks need ${gone}, which is gone, so Codex can do nothing`, RECONNECT);
  return askCodex(process.cwd()).then(judge, (error) =>
    warning(
      `codex could not be asked whether it trusts the hooks: ${messageOf(error)}`,
      "Put codex on the PATH, or start it and type /hooks",
    ),
  );
}

function judge({ hooks, config }: CodexState): CheckResult {
  if (readPath(config, ["features", "hooks"]) === false)
    return failure("Codex's hooks feature is off, so it runs unguarded", "codex features enable hooks");
  const ours = hooks.filter((hook) => isHookOf("codex", hook));
  const eventsWithout = (isWanted: (hook: Json) => boolean) =>
    formatList(
      EVENTS.filter((event) => !ours.some((hook) => isFor(event, hook) && isWanted(hook))),
      "or",
    );

  const unloaded = eventsWithout(() => true);
  if (unloaded)
    return failure(
      `Codex loads no hook of Skillguard's for ${unloaded}`,
      `Check that hooks.json is plain JSON and that allow_managed_hooks_only is not set, then run ${RECONNECT}`,
    );
  const untrusted = eventsWithout(isTrusted);
  if (untrusted) return failure(`Codex does not trust the hook for ${untrusted}, and so skips it`, TRUST);
  const disabled = eventsWithout((hook) => isTrusted(hook) && readPath(hook, ["enabled"]) === true);
  if (disabled) return failure(`Codex has not enabled the hook for ${disabled}`, TRUST);
  const isUnsandboxed = readPath(config, ["sandbox_mode"]) === "danger-full-access";
  const sandbox = isUnsandboxed ? "" : ". While Codex's own sandbox is on, the containment rule applies";
  return readPath(config, ["features", "unified_exec_tty"]) === false
    ? ok(`the hooks are trusted and enabled${sandbox}`)
    : warning("the hooks are trusted, but none sees what the agent types into a terminal", NO_TERMINALS);
}

const isFor = (event: string, hook: Json) =>
  String(readPath(hook, ["eventName"])).toLowerCase() === event.toLowerCase();
const isTrusted = (hook: Json) => ["trusted", "managed"].includes(String(readPath(hook, ["trustStatus"])));
