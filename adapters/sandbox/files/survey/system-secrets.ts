// Finds the system's own secrets. Root can read them all, and other users some, through their groups.
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../hosts/shared/files.ts";
import type { Draft } from "../draft.ts";
import { statOf } from "../exact-paths.ts";
import { SYSTEM_FOLDERS, TEMPORARY_FOLDERS } from "../places.ts";
import { isInClass, mayBeClassed } from "./classes.ts";
import type { Finding } from "./index.ts";
import type { Listing } from "./listings.ts";

/** How many levels of each folder are searched. Services close their data at its top. */
const DEPTHS = { "/etc": 4, "/usr/local/etc": 3, "/var": 3, "/opt": 2 };

const canRead = (path: string) => attempt(() => accessSync(path, constants.R_OK) ?? true) === true;

/** Returns what is not for everyone in one folder, and the folders to search next. */
function look(folder: string, { entries }: Listing): { findings: Finding[]; next: string[] } {
  const findings: Finding[] = [];
  const next: string[] = [];
  for (const entry of entries) {
    const path = join(folder, entry.name);
    const stats = entry.isSymbolicLink() || TEMPORARY_FOLDERS.includes(path) ? undefined : statOf(path);
    if (!stats) continue;
    const isFolder = stats.isDirectory();
    const isNamed = (name: "settings" | "mixed") => mayBeClassed(entry.name) && isInClass(name, path, isFolder);
    const found = (kind: Finding["kind"]) => findings.push({ path, kind, isFolder });

    if (stats.isSocket() || stats.isFIFO()) found("channel");
    else if (isNamed("settings")) found("settings");
    else if ((stats.mode & constants.S_IROTH) === 0) {
      // An empty file, such as a lock, is not worth a mount.
      if (stats.size > 0 && canRead(path)) found("secret");
    } else if (isFolder) next.push(path);
    else if (isNamed("mixed")) found("mixed");
    else if (entry.name === ".env") found("secret");
  }
  return { findings, next };
}

/** A listing is replaced when its folder changes, and its result goes with it. */
const results = new WeakMap<Listing, ReturnType<typeof look>>();

/** Returns the secrets in those parts of the system that the call sees only because it sees the system. */
export function systemSecrets({ memory: { list }, view }: Draft): Finding[] {
  function search(folder: string, depth: number): Finding[] {
    const listing = depth > 0 ? list(folder) : undefined;
    if (typeof listing !== "object") return [];
    const result = results.get(listing) ?? look(folder, listing);
    results.set(listing, result);
    return result.findings.concat(result.next.flatMap((inner) => search(inner, depth - 1)));
  }
  return Object.entries(DEPTHS)
    .flatMap(([folder, depth]) => search(folder, depth))
    .filter(({ path }) => SYSTEM_FOLDERS.includes(view.mountPointOf(path)));
}
