// Keeps the cleaned text of Skills where a call can read it. A copy is named by its hash, so each is written once.
import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { cleanedCopyPath, cleanedFolder } from "../../../core/review/cleaned-copy.ts";
import { lookAt, realPath } from "./files.ts";

export function keepCleanedCopies(texts: string[]): void {
  const home = realPath(homedir());
  mkdirSync(cleanedFolder(home), { recursive: true, mode: 0o700 });
  for (const text of texts) {
    const copy = cleanedCopyPath(home, text);
    if (lookAt(copy, true).text === text) continue;
    // A rename replaces a link that was put in the copy's place, and a parallel call never reads half of a copy.
    const unfinished = `${copy}.${randomUUID()}`;
    writeFileSync(unfinished, text, { mode: 0o400, flag: "wx" });
    renameSync(unfinished, copy);
  }
}
