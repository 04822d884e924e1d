// A workspace, with a home folder and a host of its own, for the tests of snapshots and undo.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { findHistory } from "../../adapters/undo/find-history.ts";
import { snapshotTurn } from "../../adapters/undo/index.ts";
import { isSettled } from "../../adapters/undo/read-file.ts";
import { changesIn, undo } from "../../adapters/undo/undo.ts";
import { BIN } from "../support/cli.ts";
import { folder, ROOT } from "../support/files.ts";

const BUILT = pathToFileURL(join(ROOT, "dist/adapters/undo"));

/** Describes everything under a folder, without the help of the code under test. Names are in Latin-1. */
export function pictureOf(dir, path = "", picture = {}) {
  const location = Buffer.concat([Buffer.from(dir), Buffer.from(path, "latin1")]);
  const stats = fs.lstatSync(location);
  const mode = stats.mode.toString(8);
  if (stats.isSymbolicLink()) picture[path] = `-> ${fs.readlinkSync(location, "latin1")}`;
  else picture[path] = stats.isFile() ? `${mode} ${fs.readFileSync(location, "latin1")}` : mode;
  if (stats.isDirectory())
    for (const name of fs.readdirSync(location, "latin1")) pictureOf(dir, `${path}/${name}`, picture);
  return picture;
}

/** Gives a list of a report as lines, such as "added a.txt" or "changed big.bin large_file". */
export const linesOf = (list) =>
  list.map(({ change, path, reason }) => [change, path, reason].filter(Boolean).join(" "));

/** Lowers a limit for one test. */
export function lower(limit, to) {
  const original = { ...limit };
  Object.assign(limit, to);
  onTestFinished(() => void Object.assign(limit, original));
}

/** With `isHome`, the workspace is the user's home folder. */
export function workspace(files = {}, { isHome = false } = {}) {
  const dir = fs.realpathSync(folder(files));
  const home = isHome ? dir : fs.realpathSync(folder());
  const credential = join(home, "coder.json");
  fs.writeFileSync(credential, JSON.stringify({ id: "coder" }));
  const env = { HOME: home, SKILLGUARD_HOME: "", CLAUDE_CONFIG_DIR: "" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);

  const at = (path) => join(dir, path);
  const history = () => findHistory(dir, credential);
  const run = (program, args, cwd = dir) =>
    spawnSync(program, args, {
      cwd,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", ...env },
      encoding: "utf8",
    });

  return {
    dir,
    home,
    credential,
    state: join(home, ".local/state/skillguard"),
    at,
    history,
    run,
    read: (path) => fs.readFileSync(at(path), "utf8"),
    picture: () => pictureOf(dir),
    turn: () => snapshotTurn({ credential, workspace: dir }),
    changes: async (back?) => changesIn(await history(), back),
    undo: async (back?) => undo(await history(), back),
    skillguard: (args, cwd?) => run(process.execPath, [BIN, ...args], cwd),

    write(path, content) {
      fs.mkdirSync(dirname(at(path)), { recursive: true });
      fs.writeFileSync(at(path), content);
    },

    /** Waits until every file is old enough for a snapshot to trust its times. */
    async settle() {
      const stats = fs.readdirSync(dir, { recursive: true }).map((path) => fs.lstatSync(at(path)));
      await expect.poll(() => stats.every((one) => isSettled(one, Date.now()))).toBe(true);
    },

    /** Makes a file of this size that takes no room on the disk. */
    sparse(path, bytes) {
      fs.writeFileSync(at(path), "");
      fs.truncateSync(at(path), bytes);
    },

    sh(script) {
      const { status, stdout, stderr } = run("sh", ["-ec", script]);
      expect(status, stderr).toBe(0);
      return stdout;
    },

    /** Returns Node's arguments for a process that runs this code, in which `turn()` and `undo()` act on the workspace. */
    program: (code) => [
      "--input-type=module",
      "--eval",
      `import fs from "node:fs";
       import { syncBuiltinESMExports } from "node:module";
       import { findHistory } from "${BUILT}/find-history.js";
       import { snapshotTurn } from "${BUILT}/index.js";
       import { undo as undoIn } from "${BUILT}/undo.js";
       const [workspace, credential] = ${JSON.stringify([dir, credential])};
       const turn = () => snapshotTurn({ credential, workspace });
       const undo = async () => undoIn(await findHistory(workspace, credential));
       ${code}`,
    ],
  };
}
