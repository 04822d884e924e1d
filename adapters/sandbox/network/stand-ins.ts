// Files that a call sees in place of the user's own, which hold secrets.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../core/base/digest.ts";

/** The file at `from` is shown at `to`. */
export interface ShownFile {
  from: string;
  to: string;
}

export interface StandIns {
  /** Writes the text that a call is to see at this path. */
  write(path: string, text: string): ShownFile;
}

export function createStandIns(privateFolder: string): StandIns {
  const folder = join(privateFolder, "stand-ins");
  return {
    write(path, text) {
      // A file is named after its content, so that one which an earlier call still has open never changes.
      const from = join(folder, sha256(text));
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (!existsSync(from)) writeFileSync(from, text, { mode: 0o600 });
      return { from, to: path };
    },
  };
}
