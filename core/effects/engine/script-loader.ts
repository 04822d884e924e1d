// Finds and reads the files that a call would run.
import type { Details } from "../effect.ts";
import { type HostPaths, isCredential, isDerived, isGuarded } from "./path-classes.ts";
import { isExact, isGlob, isWithin, parentOf, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "./pattern.ts";
import type { VirtualFs } from "./virtual-fs.ts";

const MAX_CHARACTERS = 300_000;
const MISSING = "does not exist";

interface Recorder {
  touch(kind: "read", path: string): void;
  notUnderstood(what: string, details?: Details): void;
  spend(steps?: number): void;
}

export interface ScriptLoader {
  /** The text of each script that has been loaded, by path. */
  inspected: ReadonlyMap<string, string>;
  /** The scripts that the call would run, and that are too large to inspect. */
  oversize: ReadonlySet<string>;
  /** Whether the host has a file at this path, or the call has written one there. */
  exists(path: string): boolean;
  /**
   * Lists the files in a folder and, to this depth, in its subfolders. Files that the call has written are included.
   */
  filesIn(folder: string, depth: number): string[];
  /**
   * Returns the text of a file that the call would run. If there is none, the call is not understood, unless the file
   * is optional.
   */
  loadScript(path: string, options?: { optional?: boolean }): string | undefined;
  /**
   * Returns the text of a file that the call does not run, such as git's config. No model is shown that text.
   * `asItWas` leaves out the call's own writes.
   */
  peek(path: string, options?: { asItWas?: boolean }): string | undefined;
  /** Returns the nearest file of this name, from `folder` up to the workspace. */
  findNearest(folder: string, name: string): string | undefined;
}

export function createScriptLoader(
  paths: HostPaths,
  disk: VirtualFs,
  { touch, notUnderstood, spend }: Recorder,
): ScriptLoader {
  const inspected = new Map<string, string>();
  const oversize = new Set<string>();
  let characters = 0;

  const isSecret = (path: string) => isCredential(path) || isGuarded(path, paths, false, false);
  /** A script's text goes to the reviewer, which must see neither a secret nor a Skill's instructions. */
  const isPrivate = (path: string) => isSecret(path) || /\.md$/i.test(path);
  const exists = (path: string) => disk.isNamedInWrite(path) || disk.look(path, "place")?.kind === "file";

  function read(path: string): { text: string } | { failure: string } {
    const written = disk.writtenAt(path);
    const isInDoubt = written?.includes(UNKNOWN_TEXT);
    if (isInDoubt && !paths.confined) return { failure: "may be changed earlier in this call" };
    // For a confined call the best guess will do: what was written if any of that is known, or else what is there now.
    if (written !== undefined && (!isInDoubt || /\w/.test(written)))
      return { text: written.replaceAll(UNKNOWN_SEGMENT, "name") };
    // The content is not asked for until the host has said where the path leads, since a link may lead to a secret.
    if (!disk.look(path, "place")) return { failure: "has not been found yet" };
    if ([path, disk.resolve(path)].some(isPrivate)) return { failure: "is not one that may be inspected" };

    const { text, unreadable } = disk.look(path, "content") ?? {};
    characters += inspected.has(path) ? 0 : (text?.length ?? 0);
    if (unreadable === "too_large" || characters > MAX_CHARACTERS) {
      oversize.add(path);
      return { failure: "is too large to inspect" };
    }
    return text === undefined ? { failure: unreadable ? "cannot be read as text" : MISSING } : { text };
  }

  function filesIn(folder: string, depth: number): string[] {
    spend();
    return (disk.look(folder, "content")?.entries ?? []).flatMap((entry) => {
      const path = `${folder}/${entry.replace(/\/$/, "")}`;
      if (!entry.endsWith("/")) return [path];
      return depth > 0 && !entry.startsWith(".") && !isDerived(entry) ? filesIn(path, depth - 1) : [];
    });
  }

  return {
    inspected,
    oversize,
    exists,
    filesIn: (folder, depth) => [
      ...filesIn(folder, depth),
      ...disk.namedInWrites().filter((path) => isWithin(folder, path)),
    ],

    loadScript(path, { optional = false } = {}) {
      spend();
      const isNamed = isExact(path) && !isGlob(path);
      if (optional && !(isNamed && exists(path))) return undefined;
      const result = isNamed ? read(path) : { failure: "is not named exactly" };
      touch("read", path);
      if ("failure" in result) {
        const runsUnknown = result.failure === MISSING ? "missing" : "script";
        return void notUnderstood(`the script ${path} ${result.failure}`, { runsUnknown });
      }
      if (!paths.confined) spend(result.text.length / 20);
      inspected.set(path, result.text);
      return result.text;
    },

    peek(path, { asItWas = false } = {}) {
      if (!isExact(path) || isGlob(path)) return undefined;
      const written = asItWas ? undefined : disk.writtenAt(path);
      if (written !== undefined && !written.includes(UNKNOWN_TEXT)) return written;
      const isOpen = disk.look(path, "place")?.kind === "file" && ![path, disk.resolve(path)].some(isSecret);
      return isOpen ? disk.look(path, "content")?.text : undefined;
    },

    findNearest(folder, name) {
      for (let dir = folder; isExact(dir); dir = parentOf(dir)) {
        if (exists(`${dir}/${name}`)) return `${dir}/${name}`;
        if (dir === "/" || !isWithin(paths.workspace, parentOf(dir))) break;
      }
      return undefined;
    },
  };
}
