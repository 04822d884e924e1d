// What the steps that build one call's view have in common.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { Environment } from "../platform.ts";
import type { View } from "./mounts/view.ts";
import type { Finding, Survey } from "./survey/index.ts";
import type { ListFolder } from "./survey/listings.ts";

/** What a guard keeps from one call to the next. */
export interface Memory {
  list: ListFolder;
  survey: Survey;
  /** When the conversation's first call began. */
  since: number;
  /** The ctime of each file that the conversation made itself. Until someone else changes one, it needs no guarding. */
  made: Map<string, number>;
  /** The work trees that the conversation cloned or started inside a writable folder. */
  clones: Set<string>;
  /** The folders of the home that proved too large to search for every call. */
  tooLarge: Set<string>;
}

export interface Draft {
  confinement: Confinement;
  /** The user's variables. Only these may choose which files are read or shown, because the agent sets the call's own. */
  userEnv: Readonly<Environment>;
  home: string;
  /** The real folder behind the call's /tmp. */
  temporary: string;
  /** A folder for this call's stand-ins, which no call can reach. */
  folder: string;
  /** What no entry of the confinement opens. */
  hidden: string[];
  memory: Memory;
  view: View;
  /** The folders and files that were shown as writable, each as a whole. */
  writable: string[];
  findings: Finding[];
  /** The files that the call sees a stand-in for, in place of their content. */
  standIns: Map<string, string>;
  /** Paths that would be run later. They need not exist. */
  watched: Set<string>;
  /** By path, where each protected link leads. A mount cannot hold a link in place. */
  links: Map<string, string>;
}

/** How the stand-in for a hidden file begins. It is a comment in most settings files. */
export const NOTE_START = "# Skillguard hides this file";

let filesWritten = 0;

/** Writes a new file in the call's own folder, and returns its path. */
export function privateFile({ folder }: Pick<Draft, "folder">, content: string | Buffer, mode = 0o644): string {
  const file = join(folder, String(filesWritten++));
  writeFileSync(file, content, { mode });
  return file;
}

/** Shows a read-only file with this content at `path`, and returns the real file behind it. */
export function showContent(draft: Draft, path: string, content: string | Buffer, mode?: number): string {
  const source = privateFile(draft, content, mode);
  draft.view.set(path, { kind: "substitute", source, writable: false });
  return source;
}
