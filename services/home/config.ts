import { existsSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { loadConfig } from "../../core/config/load.ts";
import type { Config } from "../../core/config/resolve.ts";
import { readText } from "./files.ts";
import type { Home } from "./layout.ts";

export function readConfig(home: Home): Config {
  if (existsSync(home.config)) return loadConfig(readText(home.config), home.config);
  throw new SkillguardError(
    "invalid",
    `${home.dir} has no skillguard.yaml. Run skillguard init, or name a home with --home`,
  );
}
