// Recognises a workspace that is just as an earlier snapshot left it, without loading that snapshot's long list of files.
import { linkSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../core/base/digest.ts";
import type { Survey } from "./survey.ts";
import type { Tree } from "./tree.ts";

const fingerprintFileIn = (folder: string) => join(folder, "fingerprint");

/** A tree and a survey have the same fingerprint only if a scan would find every file of the survey in the tree. */
function fingerprintOf(entries: Tree | Survey): string {
  let text = "";
  for (const [path, entry] of entries)
    text += `${path}\0${entry.kind === "file" || entry.kind === "unread" ? entry.stamp : JSON.stringify(entry)}\0`;
  return sha256(text);
}

/** The file is not flushed. If it is lost, the next snapshot only takes longer. */
export function writeFingerprint(folder: string, tree: Tree): void {
  writeFileSync(fingerprintFileIn(folder), fingerprintOf(tree), { flag: "wx", mode: 0o600 });
}

/** Fills an empty folder with links to an earlier snapshot's files, if nothing has changed. Returns whether it did. */
export function repeatIfUnchanged(from: string, to: string, found: Survey): boolean {
  try {
    const names = readdirSync(from);
    if (readFileSync(fingerprintFileIn(from), "utf8") !== fingerprintOf(found)) return false;
    for (const name of names) linkSync(join(from, name), join(to, name));
    return true;
  } catch {
    // Another process has pruned the earlier snapshot, or this disk has no hard links.
    for (const name of readdirSync(to)) rmSync(join(to, name));
    return false;
  }
}
