import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const ROOMY = "size=2g";
const LAST_BYTES = 256 * 1024;

/** Every write to a file by this one process fails, until the function that is returned is called. */
export function refuseWrites(pid) {
  const limit = (bytes) => execFileSync("prlimit", ["--pid", `${pid}`, `--fsize=${bytes}:`]);
  limit(0);
  return () => limit("unlimited");
}

/** Makes `dir` a file system of its own, which can be filled. That takes root, so there may be none. */
export function mountDisk(dir) {
  mkdirSync(dir, { mode: 0o700 });
  const mount = (options) => ["mount", ["-t", "tmpfs", "-o", options, "tmpfs", dir]];
  if (process.getuid() !== 0 || spawnSync(...mount(`${ROOMY},mode=700`)).status !== 0) return undefined;
  onTestFinished(() => void execFileSync("umount", ["--lazy", dir]));
  const ballast = join(dir, "ballast");

  return {
    write: (name, text) => writeFileSync(join(dir, name), text),
    makeReadOnly: () => execFileSync(...mount("remount,ro")),

    /** Shrinks it to little more than it holds, and takes the rest. Returns the way to make room again. */
    fill() {
      const { blocks, bfree, bsize } = statfsSync(dir);
      execFileSync(...mount(`remount,size=${(blocks - bfree) * bsize + 16 * LAST_BYTES}`));
      try {
        for (;;) writeFileSync(ballast, Buffer.alloc(LAST_BYTES), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
      return () => {
        rmSync(ballast);
        execFileSync(...mount(`remount,${ROOMY}`));
      };
    },
  };
}
