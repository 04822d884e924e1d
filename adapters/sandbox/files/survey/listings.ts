// Lists folders, and remembers each listing until the folder changes.
import { accessSync, constants, type Dirent, readdirSync, type Stats } from "node:fs";
import { setBounded } from "../../../../core/base/bounded-map.ts";
import { attempt } from "../../../hosts/shared/files.ts";
import { statOf } from "../exact-paths.ts";
import { mayBeClassed } from "./classes.ts";

export interface Listing {
  entries: Dirent[];
  /** The entries that a walk must look at: all but the files and links that have ordinary names. */
  notable: Dirent[];
}

/** Returns a folder's listing. It is `closed` if the folder's mode forbids listing or entering it. */
export type ListFolder = (folder: string) => Listing | "closed" | undefined;

const CAPACITY = 200_000;
/** A file system's clock is coarse. A second change within this time may leave a folder's timestamp as it was. */
const CLOCK_STEP_MS = 2000;

const isNotable = (entry: Dirent) =>
  !(entry.isFile() || entry.isSymbolicLink()) ||
  entry.name === ".git" ||
  entry.name === "HEAD" ||
  mayBeClassed(entry.name);

/** Root can list any folder here. Inside the sandbox it has no privilege, and the folder's mode decides. */
function isShut({ uid, gid, mode }: Stats): boolean {
  const shift = uid === 0 ? 6 : gid === process.getgid?.() ? 3 : 0;
  return process.getuid?.() === 0 && ((mode >> shift) & 0o5) !== 0o5;
}

function read(folder: string): Listing {
  accessSync(folder, constants.X_OK);
  const entries = readdirSync(folder, { withFileTypes: true });
  return { entries, notable: entries.filter(isNotable) };
}

export function rememberListings(): ListFolder {
  // The key is the ctime. It moves whenever the mtime does, and a call cannot set it back.
  const known = new Map<string, { ino: number; ctimeMs: number; listing: Listing | "closed" }>();

  return (folder) => {
    const stats = statOf(folder);
    if (!stats?.isDirectory()) return undefined;
    const { ino, ctimeMs } = stats;
    const last = known.get(folder);
    if (last?.ino === ino && last.ctimeMs === ctimeMs) return last.listing;

    const isSettled = Date.now() - ctimeMs > CLOCK_STEP_MS;
    const listing = (isShut(stats) ? undefined : attempt(() => read(folder))) ?? "closed";
    if (isSettled) setBounded(known, folder, { ino, ctimeMs, listing }, CAPACITY);
    return listing;
  };
}
