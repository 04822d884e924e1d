import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";

interface ServerBinary {
  path: string;
  version: string;
}

const cacheIn = (env: NodeJS.ProcessEnv) => join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "skillguard");

/**
 * Finds a nats-server that is already on this machine.
 * It looks in the config, then in `NATS_SERVER_BIN`, then on PATH, and last in our cache.
 */
export async function findInstalledServer(
  configured: string | undefined,
  env = process.env,
): Promise<ServerBinary | undefined> {
  // Debian installs it in /usr/sbin, which only root has on PATH.
  const folders = [...(env.PATH ?? "").split(delimiter).filter(Boolean), "/usr/sbin", cacheIn(env)];
  const found =
    configured || env.NATS_SERVER_BIN || folders.map((folder) => join(folder, "nats-server")).find(existsSync);
  return found ? inspect(found) : undefined;
}

/** Finds the nats-server to run. If none is installed, it downloads one into the cache. */
export async function findServer(configured: string | undefined, log: Log, env = process.env): Promise<ServerBinary> {
  const installed = await findInstalledServer(configured, env);
  if (installed) return installed;
  const cached = join(cacheIn(env), "nats-server");
  await (await import("./download.ts")).fetchServer(cached, log);
  return inspect(cached);
}

/** Asks a binary for its version, and throws if it is not a working nats-server. */
async function inspect(path: string): Promise<ServerBinary> {
  try {
    const { stdout } = await promisify(execFile)(path, ["--version"], { timeout: 10_000 });
    const version = /nats-server.* v?(\d+\.\d+\.\d+)/.exec(stdout)?.[1];
    if (!version) throw new Error("it did not print a nats-server version");
    return { path, version };
  } catch (cause) {
    throw new SkillguardError("invalid", `cannot use ${path} as nats-server: ${messageOf(cause)}`, { cause });
  }
}
