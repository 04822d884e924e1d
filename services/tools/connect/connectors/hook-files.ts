import { existsSync } from "node:fs";
import { pathsInCommand } from "../../../../adapters/hosts/shared/hook-settings.ts";
import { type Json, readPath } from "../../../../core/base/json.ts";

/** Returns a file that one of our hooks names and that no longer exists, as after an upgrade of Node. */
export const missingFile = (hooks: Json[]): string | undefined =>
  hooks.flatMap((hook) => pathsInCommand(String(readPath(hook, ["command"])))).find((file) => !existsSync(file));
