// Reads and edits git's config files. Git itself does the parsing, always on a private copy.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setBounded } from "../../../../core/base/bounded-map.ts";
import { attempt, realPath } from "../../../hosts/shared/files.ts";
import { placeAside } from "../after/set-aside.ts";
import { type Draft, privateFile } from "../draft.ts";
import { overwriteExact, readExact } from "../exact-paths.ts";
import { isUnder } from "../places.ts";
import { runProgram } from "../programs.ts";
import { isEditable, isHarmless } from "./safe-settings.ts";

/** The section and the name in a key are in lower case. */
export type Setting = [key: string, value: string];

const CACHED_FILES = 500;
const parsed = new Map<string, Setting[]>();

/** Returns the settings in a config file's text, and throws if git cannot read it. */
export function settingsIn(draft: Draft, text: string): Setting[] {
  const known = parsed.get(text);
  if (known) return known;
  const records = runProgram("git", ["config", "--file", privateFile(draft, text), "--list", "-z"]).split("\0");
  const settings = records.slice(0, -1).map((record): Setting => {
    const [key = "", ...lines] = record.split("\n");
    return [key, lines.length > 0 ? lines.join("\n") : "true"];
  });
  setBounded(parsed, text, settings, CACHED_FILES);
  return settings;
}

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

/** Returns the text of a config file that has these settings. */
export function textOf(settings: Setting[]): string {
  let last = "";
  const lines = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
    const header = `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n`;
    const line = `${header === last ? "" : header}\t${name} = ${/^[\w./:@+*-]+$/.test(value) ? value : quoted(value)}\n`;
    last = header;
    return line;
  });
  return lines.join("");
}

/** Takes whatever could run a program out of a config file that a call wrote. It is undefined if that is no file. */
export function dropUnsafeSettings(draft: Draft, file: string): "same" | "changed" | undefined {
  const text = readExact(file)?.toString();
  if (text === undefined) return undefined;
  const all = settingsIn(draft, text);
  // A checkout writes wherever the work tree is said to be.
  const leadsOut = ([key, value]: Setting) =>
    key === "core.worktree" && !isUnder(draft.writable, realPath(resolve(dirname(file), value)));
  const safe = all.filter((setting) => isHarmless(setting) && !leadsOut(setting));
  if (safe.length === all.length) return "same";
  // The user may have made these settings, while a call or a job ran.
  attempt(() => writeFileSync(placeAside(file), text));
  overwriteExact(file, textOf(safe));
  return "changed";
}

/** A config file, the copy that a call was given in its place, and what that copy held at first. */
export interface ConfigCopy {
  file: string;
  copy: string;
  shown: string;
}

/** Makes in the real file the safe changes that a call made in its copy. It returns whether all of them were safe. */
export function adoptChanges(draft: Draft, { file, copy, shown }: ConfigCopy): boolean {
  const text = readExact(copy)?.toString() ?? "";
  if (text === shown) return true;
  const [before, after] = [settingsIn(draft, shown), settingsIn(draft, text)];
  const under = (key: string, settings: Setting[]) => settings.filter(([other]) => other === key);
  const changed = [...new Set([...before, ...after].map(([key]) => key))].filter(
    (key) => JSON.stringify(under(key, before)) !== JSON.stringify(under(key, after)),
  );

  const current = readExact(file)?.toString();
  if (current === undefined) return false;
  const real = settingsIn(draft, current);
  // The user's next push would go wherever a remote of theirs had been pointed.
  const redirects = (key: string) => {
    const remote = /^(remote\..+)\.(url|pushurl)$/.exec(key)?.[1];
    return remote !== undefined && under(`${remote}.url`, real).length > 0;
  };
  const safe = changed.filter((key) => !redirects(key) && under(key, [...before, ...after]).every(isEditable));

  const edited = privateFile(draft, current);
  const edit = (...args: string[]) => runProgram("git", ["config", "--file", edited, ...args]);
  for (const key of safe) {
    if (under(key, real).length > 0) edit("--unset-all", "--", key);
    for (const [, value] of under(key, after)) edit("--add", "--", key, value);
  }
  if (safe.length > 0) overwriteExact(file, readFileSync(edited));
  return safe.length === changed.length;
}
