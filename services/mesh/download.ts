// Downloads nats-server for a machine that has none. An installed package has no scripts/, so this runs at start-up.
import { execFile } from "node:child_process";
import { chmod, mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "../../core/base/digest.ts";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import type { Seconds } from "../../core/base/time.ts";
import type { Log } from "../../core/ports/log.ts";
import { PINNED } from "./versions.ts";

const RELEASES = "https://github.com/nats-io/nats-server/releases/download";
/** nats-server's name for each of Node's architectures, where the two differ. */
const ARCHITECTURES: Record<string, string> = { x64: "amd64", arm: "arm6", ia32: "386", ppc64: "ppc64le" };

const run = promisify(execFile);

/**
 * Puts a nats-server at `target`, without root: the official release or, if that is out of
 * reach, the distribution's package.
 */
export async function fetchServer(target: string, log: Log, releases = RELEASES): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  const scratch = await mkdtemp(`${target}-`);
  try {
    log.info({ event: "server_download" }, `no nats-server found; fetching ${PINNED}`);
    const binary = await fromRelease(releases, scratch).catch((error) => {
      // A wrong checksum may mean tampering, so it is reported and no other source is tried.
      if (error instanceof SkillguardError) throw error;
      log.warn(
        { event: "server_download" },
        `no official release (${messageOf(error)}); trying the distribution's package`,
      );
      return fromDistribution(scratch);
    });
    await chmod(binary, 0o755);
    await rename(binary, target);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Downloads and unpacks the pinned release in `scratch`, and returns the path of its binary. */
async function fromRelease(releases: string, scratch: string): Promise<string> {
  const name = `nats-server-v${PINNED}-${process.platform}-${ARCHITECTURES[process.arch] ?? process.arch}`;
  const archive = `${name}.tar.gz`;
  const sums = (await get(`${releases}/v${PINNED}/SHA256SUMS`, 15)).toString();
  const bytes = await get(`${releases}/v${PINNED}/${archive}`, 300);
  if (!sums.split("\n").some((line) => line.startsWith(sha256(bytes)) && line.trimEnd().endsWith(archive))) {
    throw new SkillguardError(
      "unavailable",
      `${archive} does not match its published checksum, so it was not installed`,
    );
  }
  await writeFile(join(scratch, archive), bytes);
  await run("tar", ["-xzf", archive], { cwd: scratch });
  return join(scratch, name, "nats-server");
}

async function get(url: string, timeout: Seconds): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(timeout * 1000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/**
 * Downloads and unpacks Debian's package in `scratch`, whatever its version, and returns the path of its binary.
 * The system's package lists may be stale or empty, and only root can refresh them.
 * So a second try uses lists of our own.
 */
async function fromDistribution(scratch: string): Promise<string> {
  const lists = join(scratch, "lists");
  const apt = (...args: string[]) => run("apt-get", args, { cwd: scratch, timeout: 300_000 });
  const ownLists = ["-o", `Dir::State::Lists=${lists}`, "-o", `Dir::Cache=${scratch}`];
  try {
    await apt("download", "nats-server").catch(async () => {
      await mkdir(join(lists, "partial"), { recursive: true });
      await apt(...ownLists, "update");
      await apt(...ownLists, "download", "nats-server");
    });
    const packages = (await readdir(scratch)).filter((file) => file.endsWith(".deb"));
    await run("dpkg-deb", ["--extract", ...packages, "."], { cwd: scratch });
    return join(scratch, "usr/sbin/nats-server");
  } catch (cause) {
    const advice = "Install nats-server yourself, and put it on PATH or name it in NATS_SERVER_BIN";
    throw new SkillguardError("unavailable", `could not get nats-server: ${messageOf(cause).trim()}\n${advice}`, {
      cause,
    });
  }
}
