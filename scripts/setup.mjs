// Gets a checkout ready to run or test: packages, dist/ and a nats-server. It does only what is missing or stale.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { installPackages, ROOT, run } from "./run.mjs";

/** @param {string} path */
const changedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} folder */
const filesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" }).map((file) => join(folder, file));

// The addon is missing after an install without scripts, and unusable after a change of Node.
const sqliteLoads = () =>
  spawnSync(process.execPath, ["-e", "require('better-sqlite3')(':memory:')"], { cwd: ROOT }).status === 0;

if (
  changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json") ||
  !changedAt("node_modules/.bin/tsc") ||
  !sqliteLoads()
) {
  console.error("Installing packages. If SQLite has to compile, this takes a few minutes.");
  installPackages([]);
}

const builtAt = changedAt("dist/services/cli/main.js");
if (["core", "client", "services", "adapters"].flatMap(filesIn).some((file) => changedAt(file) >= builtAt)) {
  run(process.execPath, ["scripts/build.mjs"]);
}

// `up` finds or downloads nats-server by itself.
// Tests run side by side, so the download must be done before they start.
if (process.argv.includes("--with-server")) {
  /** @type {typeof import("../services/mesh/binary.ts")} */
  const { findServer } = await import(pathToFileURL(join(ROOT, "dist/services/mesh/binary.js")).href);
  /** @type {import("../core/ports/log.ts").Log["info"]} */
  const print = (_, message) => console.error(message);
  const { path, version } = await findServer(undefined, { debug: print, info: print, warn: print, error: print });
  console.error(`Using nats-server ${version} at ${path}`);
}

if (process.argv.includes("--with-mosquitto") && spawnSync("mosquitto_passwd").error) {
  const install = ["apt-get", "install", "-y", "--no-install-recommends", "mosquitto"];
  run("env", process.getuid?.() === 0 ? install : ["sudo", ...install]);
}
