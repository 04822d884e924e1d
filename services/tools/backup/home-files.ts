// Which of a home's files go into a backup.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Home } from "../../home/layout.ts";
import type { HomeFile } from "../../store/backup.ts";

const MAX_FILE_BYTES = 1024 * 1024;
/** The top-level entries that are not copied as files. The store, in `data`, is backed up by SQLite itself. */
const LEFT_OUT =
  /^(\.git$|\.cache$|data$|creds$|store-marks$|move-record\.json(\.new)?$|node_modules$|before-restore-)/;

/** A file that a backup leaves out. `reason` continues a sentence that begins with the path. */
export interface Skipped {
  path: string;
  reason: string;
}

/** Whether a backup could have a file at this path, which is relative to the home. */
export const belongsInBackup = (path: string) =>
  !LEFT_OUT.test(path.split("/")[0] ?? "") && !/^\/|(^|\/)\.\.(\/|$)/.test(path);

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

export function readHomeFiles(home: Home): { files: HomeFile[]; skipped: Skipped[] } {
  const files: HomeFile[] = [];
  const skipped: Skipped[] = [];
  for (const path of pathsIn(home)) {
    const reason = path === home.config ? undefined : reasonToSkip(path);
    if (reason) skipped.push({ path, reason });
    else files.push({ path: relative(home.dir, path), mode: statSync(path).mode, content: readFileSync(path) });
  }
  return { files, skipped };
}
