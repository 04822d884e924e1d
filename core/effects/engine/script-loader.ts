import { type HostPaths, isCredential, isDerived, isGuarded } from "./path-classes.ts";
import { isExact, isGlob, isWithin, parentOf, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "./pattern.ts";
import type { VirtualFs } from "./virtual-fs.ts";

const MAX_CHARACTERS = 300_000;

interface Recorder {
  touch(kind: "read", path: string): void;
  unclear(what: string): void;
  spend(steps?: number): void;
}

/** Finds and reads the files that a call would run. */
export function createScriptLoader(setting: HostPaths, disk: VirtualFs, { touch, unclear, spend }: Recorder) {
  const inspected = new Map<string, string>();
  /** Scripts that the call would run, and that are too large to be shown. */
  const oversize = new Set<string>();
  let characters = 0;

  /** A script's text goes to the reviewer, which must see neither a secret nor a Skill's instructions. */
  const isPrivate = (path: string) =>
    isCredential(path) || /\.md$/i.test(path) || isGuarded(path, setting, false, false);
  const exists = (path: string) => disk.isNamedInWrite(path) || disk.look(path, "place")?.kind === "file";

  function read(path: string): { text: string } | { trouble: string } {
    const written = disk.writtenAt(path);
    if (written?.includes(UNKNOWN_TEXT)) return { trouble: "may be changed earlier in this call" };
    if (written !== undefined) return { text: written.replaceAll(UNKNOWN_SEGMENT, "name") };
    // Not its content until the host has said where the path leads.
    if (!disk.look(path, "place")) return { trouble: "has not been found yet" };
    if ([path, disk.resolve(path)].some(isPrivate)) return { trouble: "is not one that may be inspected" };

    const { text, unreadable } = disk.look(path, "content") ?? {};
    characters += inspected.has(path) ? 0 : (text?.length ?? 0);
    if (unreadable === "too_large" || characters > MAX_CHARACTERS) {
      oversize.add(path);
      return { trouble: "is too large to inspect" };
    }
    return text === undefined ? { trouble: unreadable ? "cannot be read as text" : "does not exist" } : { text };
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

    /** The files in a folder and, to this depth, in its subfolders, with those that the call has written there. */
    filesIn: (folder: string, depth: number) => [
      ...filesIn(folder, depth),
      ...disk.namedInWrites().filter((path) => isWithin(folder, path)),
    ],

    /** The text of a file that the call would run. Without it the call is not understood, unless the file is optional. */
    script(path: string, { optional = false } = {}): string | undefined {
      spend();
      const isNamed = isExact(path) && !isGlob(path);
      if (optional && !(isNamed && exists(path))) return undefined;
      const result = isNamed ? read(path) : { trouble: "is not named exactly" };
      touch("read", path);
      if ("trouble" in result) return void unclear(`the script ${path} ${result.trouble}`);
      spend(result.text.length / 20);
      inspected.set(path, result.text);
      return result.text;
    },

    /** The nearest file of this name, from `folder` up to the workspace. */
    nearest(folder: string, name: string): string | undefined {
      for (let dir = folder; isExact(dir); dir = parentOf(dir)) {
        if (exists(`${dir}/${name}`)) return `${dir}/${name}`;
        if (dir === "/" || !isWithin(setting.workspace, parentOf(dir))) break;
      }
      return undefined;
    },
  };
}
