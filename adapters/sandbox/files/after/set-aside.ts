// Keeps what the sandbox takes away from a call, so that undoing a write never destroys anyone's work.
import { chmodSync, mkdirSync, mkdtempSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../../hosts/shared/files.ts";
import { stateFolder } from "../../../hosts/shared/state-folder.ts";
import { holding, inFolderOf, statOf } from "../exact-paths.ts";
import { runProgram } from "../programs.ts";

/** Gives the user back full rights to a folder of theirs. A call could otherwise keep a file in place with one chmod. */
export function reclaim(folder: string): void {
  const stats = statOf(folder);
  if (!stats?.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o700) === 0o700) return;
  attempt(() => holding(folder, (held) => chmodSync(held, statSync(held).mode | 0o700)));
}

export const setAsideFolder = () => join(stateFolder(), "set-aside");

/** Returns a new place, under today's date, for what was meant to be at `path`. */
export function placeAside(path: string): string {
  const folder = setAsideFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const place = join(mkdtempSync(join(folder, `${new Date().toISOString().slice(0, 10)}-`)), path);
  mkdirSync(dirname(place), { recursive: true });
  return place;
}

/** Moves a file out of every call's reach. `meantFor` is the path under which it is filed. It returns the new place. */
export function setAside(path: string, meantFor = path): string {
  reclaim(dirname(path));
  reclaim(path);
  const place = placeAside(meantFor);
  inFolderOf(path, (held) => runProgram("mv", ["-f", "--", held, place]));
  return place;
}
