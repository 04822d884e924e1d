// What the scripts share: running programs in the checkout, and installing its packages.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/**
 * Runs a program in the checkout, and ends this script if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env) {
  const { status, error } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, ...env },
  });
  if (error) console.error(`could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

const nodePrefix = dirname(dirname(process.execPath));

/** Where better-sqlite3 has to compile, Node's own headers spare node-gyp a download that may be out of reach. */
export const NODE_HEADERS = existsSync(join(nodePrefix, "include/node/node.h"))
  ? { npm_config_nodedir: nodePrefix }
  : {};

/**
 * Installs the lockfile's packages here, whatever the npm that called us was doing.
 * @param {string[]} flags
 */
export function installPackages(flags) {
  const local = ["--global=false", "--location=project", "--dry-run=false", `--prefix=${ROOT}`];
  run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error", ...local, ...flags], NODE_HEADERS);
}
