// Finds Skills on this machine by the names under which hosts offer them.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, instructionsNameIn, lookAt } from "./files.ts";

const MAX_FOLDERS = 5000;
const MAX_DEPTH = 6;
const SKIPPED = ["node_modules", ".git"];
const DECLARED_NAME = /^name:[ \t]*["']?([^"'\r\n]+)/m;

export const isFile = (path: string) => attempt(() => statSync(path))?.isFile() === true;

/** Lists `root` and the folders under it, nearest first. Links are followed, because hosts follow them. */
export function foldersUnder(root: string, maxDepth = MAX_DEPTH): string[] {
  const found = [{ path: root, depth: 0 }];
  for (const { path, depth } of found) {
    if (depth === maxDepth || found.length >= MAX_FOLDERS) break;
    for (const entry of attempt(() => readdirSync(path, { withFileTypes: true })) ?? []) {
      const child = join(path, entry.name);
      const isFolder = entry.isSymbolicLink() ? attempt(() => statSync(child))?.isDirectory() : entry.isDirectory();
      if (isFolder && !SKIPPED.includes(entry.name)) found.push({ path: child, depth: depth + 1 });
    }
  }
  return found.map(({ path }) => path);
}

export const skillFilesUnder = (root: string) =>
  foldersUnder(root)
    .map((folder) => join(folder, instructionsNameIn(folder) ?? "SKILL.md"))
    .filter(isFile);

export const markdownFilesUnder = (root: string) =>
  foldersUnder(root).flatMap((folder) =>
    (attempt(() => readdirSync(folder)) ?? []).filter((name) => name.endsWith(".md")).map((name) => join(folder, name)),
  );

/** Reads the `name` in a Markdown file's front matter. */
export function declaredName(file: string): string | undefined {
  const [before, frontMatter = ""] = (lookAt(file, true).text ?? "").split(/^---/m, 2);
  return before?.trim() === "" ? DECLARED_NAME.exec(frontMatter)?.[1]?.trim() : undefined;
}

/** Lists the names by which a Skill can be called: its folder's, and the one in its front matter. */
export const namesOfSkill = (file: string) => [basename(dirname(file)), declaredName(file) ?? []].flat();
