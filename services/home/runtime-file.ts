import { existsSync, readFileSync, renameSync } from "node:fs";
import { draftOf, writePrivate } from "./files.ts";
import type { Home } from "./layout.ts";

/** What a running gateway tells the command line, so that commands work even while the config is being edited. */
interface RuntimeFile {
  pid: number;
  owner: string;
  principals: string[];
  mesh_url: string;
  http_url: string;
}

export function readRuntimeFile(home: Home): RuntimeFile | undefined {
  return existsSync(home.run) ? JSON.parse(readFileSync(home.run, "utf8")) : undefined;
}

export function writeRuntimeFile(home: Home, content: RuntimeFile): void {
  writePrivate(home.run, `${JSON.stringify(content)}\n`);
}

/**
 * Removes the runtime file by renaming it to the draft of the next one.
 * The draft keeps the file's room on the disk, so a gateway can start on a full disk.
 */
export function removeRuntimeFile(home: Home): void {
  if (existsSync(home.run)) renameSync(home.run, draftOf(home.run));
}
