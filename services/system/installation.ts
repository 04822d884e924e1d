// The version of the installed package, and the paths of the files that ship with it.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// package.json is found by the package's own name, which works both from the source and from dist/.
const require = createRequire(import.meta.url);

export const VERSION: string = require("skillguard/package.json").version;
const ROOT = dirname(require.resolve("skillguard/package.json"));

export const SHIPPED_SKILLS = join(ROOT, "policies");
/** The shipped Skills that `discover` offers. They are written for groups, and not for the example home. */
export const STARTER_SKILLS = join(SHIPPED_SKILLS, "starter");
export const DASHBOARD = join(ROOT, "dist/dashboard");
export const SCHEMAS = join(ROOT, "schemas");
export const SHIPPED_CASES = ["documents", "coding", "attacks", "pairs"].map((name) =>
  join(ROOT, `cases/${name}.yaml`),
);
export const COMMAND_FILE = join(ROOT, "dist/services/cli/main.js");
