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
import { type Answer, warn } from "../cli/output.ts";
import { verifyAudit } from "../gateway/audit/verify.ts";
import { revokeAfterRestore } from "../gateway/upkeep/after-restore.ts";
import type { Home } from "../home/layout.ts";
import { type HomeFile, unpackBackup, writeBackup } from "../store/backup.ts";
import { openStore } from "../store/index.ts";

const MAX_FILE_BYTES = 1024 * 1024;
const LEFT_OUT = /^(\.git$|\.cache$|data$|creds$|store-marks$|node_modules$|before-restore-)/;

function whyNot(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return "is a link to a folder, or no ordinary file";
  if (stats.size > MAX_FILE_BYTES) return "is over 1 MiB";
  const text = readFileSync(path, "latin1");
  return text.startsWith("SQLite format 3")
    ? "is a database"
    : /"nkey_seed":\s*"SU/.test(text)
      ? "is a credential"
      : undefined;
}

/** The config, the Skills' folders and whatever the config names beside it, such as a password file. */
function filesIn(home: Home, dir = home.dir): HomeFile[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (dir === home.dir && LEFT_OUT.test(entry.name)) return [];
    if (entry.isDirectory()) return filesIn(home, path);
    const obstacle = path === home.config ? undefined : whyNot(path);
    if (obstacle) warn(`${path} ${obstacle}, and is left out.`);
    return obstacle ? [] : { path: relative(home.dir, path), mode: statSync(path).mode, content: readFileSync(path) };
  });
}

export function backup(home: Home, given: string): Answer {
  const file = resolve(given);
  if (!existsSync(home.store))
    throw new SkillguardError("invalid", `there is no store ${home.store}. Check --home, or run skillguard doctor`);
  if (existsSync(file)) throw new SkillguardError("invalid", `${file} already exists, and was left as it is`);
  process.umask(0o077);
  const draft = `${file}.${process.pid}.part`;
  try {
    writeBackup(home.store, draft, filesIn(home));
    renameSync(draft, file);
  } catch (cause) {
    if (cause instanceof SkillguardError) throw cause;
    throw new SkillguardError("unavailable", `cannot write ${file}: ${messageOf(cause)}`, { cause });
  } finally {
    rmSync(draft, { force: true });
  }
  return {
    json: { file },
    lines: [`Wrote ${file}. It holds no credential, but does hold any password file or TLS key in the home.`],
  };
}

/** Checks a copy of the backup and makes it safe to start, before anything in the home is touched. */
async function prepare(file: string, copy: string): Promise<HomeFile[]> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new SkillguardError("invalid", `there is no backup ${file}`);
  copyFileSync(file, copy);
  chmodSync(copy, 0o600);
  const files = unpackBackup(copy, file);
  if (files.some(({ path }) => LEFT_OUT.test(path.split("/")[0] ?? "") || /^\/|(^|\/)\.\.(\/|$)/.test(path)))
    throw new SkillguardError("invalid", `${file} names files outside a home`);
  const store = openStore(copy);
  try {
    const [flaw] = (await verifyAudit(store.audit)).tampered;
    if (flaw) warn(`The backup's audit trail is NOT INTACT at row ${flaw.seq}: ${flaw.reason}.`);
    revokeAfterRestore(store, Date.now() / 1000);
    return files;
  } finally {
    store.close();
  }
}

/** The data folder may be a disk of its own, and a rename cannot cross from one disk to another. */
function move(from: string, to: string): void {
  if (statSync(from).dev === statSync(dirname(to)).dev) renameSync(from, to);
  else {
    cpSync(from, to, { recursive: true });
    rmSync(from, { recursive: true });
  }
}

export async function restore(home: Home, file: string, force: boolean): Promise<Answer> {
  process.umask(0o077);
  const release = acquireHome(home);
  const staging = mkdtempSync(join(home.data, "restoring-"));
  try {
    if (!force && [home.config, home.store].some(existsSync))
      throw new SkillguardError(
        "invalid",
        `${home.dir} holds a home already. With --force it is set aside, and replaced`,
      );
    const files = await prepare(file, join(staging, "store"));

    const aside = join(
      home.dir,
      `before-restore-${formatInstant(Date.now() / 1000).replaceAll(":", "")}-${process.pid}`,
    );
    const places = files.map(({ path }) => join(home.dir, path));
    const storeFiles = [home.store, `${home.store}-wal`, `${home.store}-shm`, home.marks];
    const old = [...storeFiles, home.mesh, home.creds, ...places].filter(existsSync);
    for (const path of old) {
      const kept = join(aside, relative(home.dir, path));
      mkdirSync(dirname(kept), { recursive: true });
      move(path, kept);
    }
    renameSync(join(staging, "store"), home.store);
    for (const { path, mode, content } of files) {
      mkdirSync(dirname(join(home.dir, path)), { recursive: true });
      writeFileSync(join(home.dir, path), content, { mode: mode & 0o700, flush: true });
    }
    const lines = [
      `Restored ${home.dir}.${old.length > 0 ? ` What was there is in ${aside}.` : ""}`,
      "It starts frozen, with no leases or logins, and with new credentials. Start it, check skillguard state, and thaw it.",
    ];
    return { json: { home: home.dir, set_aside: old.length > 0 ? aside : null }, lines };
  } finally {
    rmSync(staging, { recursive: true, force: true });
    release();
  }
}
