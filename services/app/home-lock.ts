import { mkdirSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { checkWritable } from "../home/files.ts";
import type { Home } from "../home/layout.ts";
import { readRuntimeFile } from "../home/runtime-file.ts";
import { lockHome } from "../store/index.ts";

/**
 * Locks the home for this process, and returns the function that unlocks it.
 * If another process has the lock, this throws, and the error ends with `advice`.
 */
export function acquireHome(home: Home, advice?: string): () => void {
  checkWritable([home.data, home.store]);
  mkdirSync(home.data, { recursive: true, mode: 0o700 });
  const unlock = lockHome(home.lock);
  if (unlock) return unlock;
  const pid = readRuntimeFile(home)?.pid;
  const running = `a gateway is already running on ${home.dir}${pid ? ` as process ${pid}` : ""}`;
  throw new SkillguardError("invalid", advice ? `${running}. ${advice}` : running);
}
