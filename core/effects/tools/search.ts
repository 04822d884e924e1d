// What a host's own tools for listing and searching files read.
// They match globs as ripgrep does, and not as a shell does.

import { isCredential } from "../engine/path-classes.ts";
import { baseName, couldBe, isGlob, joined, parentOf, splitAtHole } from "../engine/pattern.ts";
import { type Process, pathIn, touch } from "../engine/process.ts";

const INNERMOST_BRACES = /\{([^{}]*)\}/;
const COMMON_SECRETS = [".env", ".env.local"];
const SEARCH = { recursive: true, selective: true };

function expandBraces(glob: string, { trace }: Process): string[] {
  const pending = [glob];
  const expanded = new Set<string>();
  for (const text of pending) {
    trace.spend(1 + text.length / 20);
    const choices = INNERMOST_BRACES.exec(text)?.[1]?.split(",");
    if (!choices) expanded.add(text);
    for (const choice of choices ?? []) {
      trace.spend(1 + text.length / 20);
      pending.push(text.replace(INNERMOST_BRACES, () => choice));
    }
  }
  return [...expanded];
}

/** Rewrites a glob with only `*` and `?`. A class such as `[a-z]` becomes `?`, which matches at least as much. */
const simplified = (glob: string) =>
  glob.replace(/\\(.)|\[([^\]!^])\]|\[[!^]?\]?[^[\]]*\]/gs, (_, escaped, only) => escaped ?? only ?? "?");

/**
 * Returns every glob that the text could mean. Claude Code splits its `glob` at spaces and commas, and OpenClaw does
 * not.
 */
function globsIn(text: string, process: Process): string[] {
  const whole = expandBraces(text.trim(), process);
  const pieces = whole.flatMap((glob) => glob.split(/[\s,]+/));
  return [...new Set([...pieces, ...whole])].filter((glob) => glob !== "" && !glob.startsWith("!")).map(simplified);
}

/**
 * Returns the secrets that a glob selects. A glob overrides ignore files and its wildcards match a leading dot, so
 * `*env` finds `.env`.
 */
function secretsMatching(path: string, process: Process): string[] {
  const [known] = splitAtHole(path);
  const name = baseName(path);
  // The listing of folders has limits, so a glob that singles out the commonest secrets is taken to find them.
  const assumed = /\w/.test(name) ? COMMON_SECRETS.filter((secret) => couldBe(name, secret)) : [];
  const found = process.trace.findFiles(isCredential, `${pathIn(process, known)}/**/${name}`, { recursive: false });
  return [...assumed.map((secret) => `${parentOf(path)}/${secret}`).filter(isCredential), ...found];
}

/** Records what a search of file contents reads: each folder, and the secrets that each glob selects. */
export function traceSearch(folders: string[], globTexts: string[], process: Process): void {
  const globs = globTexts.flatMap((text) => globsIn(text, process));
  for (const folder of folders) {
    // Globs only narrow the search, and there are many ways to write one that narrows nothing.
    touch(process, "read", folder, SEARCH);
    for (const glob of globs) {
      const path = `${folder}/${glob.replace(/^\/+/, "")}`;
      touch(process, "read", path, SEARCH);
      if (isGlob(path)) for (const secret of secretsMatching(path, process)) touch(process, "read", secret);
    }
  }
}

/**
 * Records what a listing of names reads. A pattern may start at the root or climb with `..`, so the folder that each
 * pattern names is read too.
 */
export function traceListing(folders: string[], globTexts: string[], process: Process): void {
  const globs = globTexts.flatMap((text) => expandBraces(text, process)).map(simplified);
  for (const folder of folders) {
    for (const path of [folder, ...globs.map((glob) => pathIn(process, joined(folder, glob)))])
      touch(process, "read", splitAtHole(path)[0], { ...SEARCH, namesOnly: true });
  }
}
