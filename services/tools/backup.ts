import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { formatInstant } from "../../core/base/time.ts";
import { acquireHome } from "../app/home-lock.ts";
import { verifyAudit } from "../gateway/audit/verify.ts";
import { revokeAfterRestore } from "../gateway/upkeep/after-restore.ts";
import type { Home } from "../home/layout.ts";
import { type HomeFile, unpackBackup, writeBackup } from "../store/backup.ts";
import { openStore } from "../store/index.ts";

const MAX_FILE_BYTES = 1024 * 1024;
/** The top-level entries that are not copied as files. The store, in `data`, is backed up by SQLite itself. */
const LEFT_OUT = /^(\.git$|\.cache$|data$|creds$|store-marks$|node_modules$|before-restore-)/;

/** A file that a backup leaves out. `reason` continues a sentence that begins with the path. */
interface Skipped {
  path: string;
  reason: string;
}

interface Tampering {
  seq: number;
  reason: string;
}

export interface Restored {
  /** The folder that now holds whatever the restore replaced, if it replaced anything. */
  setAside: string | undefined;
  /** The first row of the backup's audit trail that fails verification. The backup is restored all the same. */
  tampered: Tampering | undefined;
}

function reasonToSkip(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return "is a link to a folder, or no ordinary file";
  if (stats.size > MAX_FILE_BYTES) return "is over 1 MiB";
  const text = readFileSync(path, "latin1");
  if (text.startsWith("SQLite format 3")) return "is a database";
  return /"nkey_seed":\s*"SU/.test(text) ? "is a credential" : undefined;
}

/** Lists the config, the Skills' files and whatever else is kept beside them, such as a password file. */
function pathsIn(home: Home, dir = home.dir): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (dir === home.dir && LEFT_OUT.test(entry.name)) return [];
    const path = join(dir, entry.name);
    return entry.isDirectory() ? pathsIn(home, path) : path;
  });
}

function readHomeFiles(home: Home): { files: HomeFile[]; skipped: Skipped[] } {
  const files: HomeFile[] = [];
  const skipped: Skipped[] = [];
  for (const path of pathsIn(home)) {
    const reason = path === home.config ? undefined : reasonToSkip(path);
    if (reason) skipped.push({ path, reason });
    else files.push({ path: relative(home.dir, path), mode: statSync(path).mode, content: readFileSync(path) });
  }
  return { files, skipped };
}

/** Writes the store and the home's files, but no credential, to one new file. The gateway may be running. */
export function backUpHome(home: Home, path: string): { file: string; skipped: Skipped[] } {
  const file = resolve(path);
  if (!existsSync(home.store))
    throw new SkillguardError("invalid", `there is no store ${home.store}. Check --home, or run skillguard doctor`);
  if (existsSync(file)) throw new SkillguardError("invalid", `${file} already exists, and was left as it is`);
  process.umask(0o077);
  const draft = `${file}.${process.pid}.part`;
  try {
    const { files, skipped } = readHomeFiles(home);
    writeBackup(home.store, draft, files);
    renameSync(draft, file);
    return { file, skipped };
  } catch (cause) {
    if (cause instanceof SkillguardError) throw cause;
    throw new SkillguardError("unavailable", `cannot write ${file}: ${messageOf(cause)}`, { cause });
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Checks a copy of the backup and makes it safe to start, before anything in the home is touched. */
async function stageBackup(
  file: string,
  copy: string,
): Promise<{ files: HomeFile[]; tampered: Tampering | undefined }> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new SkillguardError("invalid", `there is no backup ${file}`);
  copyFileSync(file, copy);
  chmodSync(copy, 0o600);
  const files = unpackBackup(copy, file);
  if (files.some(({ path }) => LEFT_OUT.test(path.split("/")[0] ?? "") || /^\/|(^|\/)\.\.(\/|$)/.test(path)))
    throw new SkillguardError("invalid", `${file} names files outside a home`);
  const store = openStore(copy);
  try {
    const [tampered] = (await verifyAudit(store.audit)).tampered;
    revokeAfterRestore(store, Date.now() / 1000);
    return { files, tampered };
  } finally {
    store.close();
  }
}

/** Moves a file or a folder, by copying if need be: the data folder may be on another disk, which a rename cannot cross. */
function move(from: string, to: string): void {
  if (statSync(from).dev === statSync(dirname(to)).dev) renameSync(from, to);
  else {
    cpSync(from, to, { recursive: true });
    rmSync(from, { recursive: true });
  }
}

/** Moves those of the paths that exist into a new folder in the home. Returns that folder, if anything was moved. */
function moveAside(home: Home, paths: string[]): string | undefined {
  const existing = paths.filter(existsSync);
  const stamp = formatInstant(Date.now() / 1000).replaceAll(":", "");
  const folder = join(home.dir, `before-restore-${stamp}-${process.pid}`);
  for (const path of existing) {
    const destination = join(folder, relative(home.dir, path));
    mkdirSync(dirname(destination), { recursive: true });
    move(path, destination);
  }
  return existing.length > 0 ? folder : undefined;
}

/** Makes a home from a backup. With `force`, a home that is already there is set aside first, and never deleted. */
export async function restoreHome(home: Home, file: string, force: boolean): Promise<Restored> {
  process.umask(0o077);
  const release = acquireHome(home);
  const staging = mkdtempSync(join(home.data, "restoring-"));
  try {
    if (!force && [home.config, home.store].some(existsSync))
      throw new SkillguardError(
        "invalid",
        `${home.dir} holds a home already. With --force it is set aside, and replaced`,
      );
    const { files, tampered } = await stageBackup(file, join(staging, "store"));

    const storeFiles = [home.store, `${home.store}-wal`, `${home.store}-shm`, home.marks];
    const overwritten = files.map(({ path }) => join(home.dir, path));
    const setAside = moveAside(home, [...storeFiles, home.mesh, home.creds, ...overwritten]);
    renameSync(join(staging, "store"), home.store);
    for (const { path, mode, content } of files) {
      mkdirSync(dirname(join(home.dir, path)), { recursive: true });
      writeFileSync(join(home.dir, path), content, { mode: mode & 0o700, flush: true });
    }
    return { setAside, tampered };
  } finally {
    rmSync(staging, { recursive: true, force: true });
    release();
  }
}
