// The host's files as the call will find them: what the host has described, overlaid with the call's own writes so far.
import { z } from "zod";
import { MAX_PATH_CHARACTERS } from "./budget.ts";
import { isExact, isGlob, isWithin, overlap, splitAtHole, UNKNOWN_TEXT } from "./pattern.ts";

/** Stands for the content of a folder that the call has made. */
export const FOLDER = `${UNKNOWN_TEXT}/`;

/** What a host found at a path. */
export const FileInfo = z.object({
  kind: z.enum(["file", "folder", "missing"]),
  /** Where it leads, if through a link. */
  real: z.string().max(4096).optional(),
  /**
   * If its content was asked for: a file's text or why there is none, or a folder's entries, with `/` after folders.
   */
  text: z.string().optional(),
  unreadable: z.enum(["too_large", "not_text", "denied"]).optional(),
  entries: z.array(z.string()).optional(),
});

export type FileInfo = z.infer<typeof FileInfo>;

export interface VirtualFs {
  /** The paths that the host has yet to describe: only what is there (`place`), or also its `content`. */
  wanted: ReadonlyMap<string, "place" | "content">;
  /** Paths that did not exist until this call, or an earlier one in its conversation, wrote them. */
  made: Set<string>;
  /** Returns what the host found at a path. If the host has not said yet, it adds the path to `wanted`. */
  look(path: string, want: "place" | "content"): FileInfo | undefined;
  /** Follows the links in a path, as far as its first hole. */
  resolve(path: string): string;
  write(pattern: string, content: string, recursive: boolean): void;
  /**
   * Returns what the call has written at a path. The text is unknown if the write was to a pattern or a whole folder.
   */
  writtenAt(path: string): string | undefined;
  /** The paths and patterns that the call has written to. */
  namedInWrites(): string[];
  isNamedInWrite(path: string): boolean;
  writeCount(): number;
  /** Returns the steps that searching the call's writes has taken since this was last asked. */
  takeSteps(): number;
  /** Notes that the writes after the first `count` may not have happened. A file that they replaced is then unknown. */
  doubtWritesSince(count: number): void;
}

export function createVirtualFs(files: ReadonlyMap<string, FileInfo>, madeEarlier: readonly string[]): VirtualFs {
  const wanted = new Map<string, "place" | "content">();
  const written: { pattern: string; content: string; recursive: boolean; isPlain: boolean; isNew: boolean }[] = [];
  const made = new Set(madeEarlier);
  let steps = 0;

  function look(path: string, want: "place" | "content"): FileInfo | undefined {
    // The system would refuse such a path, so the host is not asked about it.
    if (path.length > MAX_PATH_CHARACTERS) return { kind: "missing" };
    const found = files.get(path);
    const hasContent = found?.kind === "missing" || (found?.text ?? found?.unreadable ?? found?.entries) !== undefined;
    if (want === "place" ? found : hasContent) return found;
    if (wanted.get(path) !== "content") wanted.set(path, want);
    return undefined;
  }

  /** A path, and where it leads if that is through a link. */
  const namesOf = (path: string) => [...new Set([path, files.get(path)?.real ?? path])];

  function writtenAt(path: string): string | undefined {
    const names = namesOf(path);
    const last = written.findLast(({ pattern, recursive, isPlain }) =>
      names.some((name) => {
        steps += isPlain ? 0.02 : 0.5 + (pattern.length + name.length) / 100;
        if (isPlain && name.startsWith("/")) return name === pattern || (recursive && isWithin(pattern, name));
        const relation = overlap(pattern, name);
        return relation === "same" || (relation === "holder" && recursive);
      }),
    );
    return last && (names.includes(last.pattern) ? last.content : UNKNOWN_TEXT);
  }

  return {
    wanted,
    made,
    look,
    writtenAt,
    namedInWrites: () => written.map(({ pattern }) => pattern),
    isNamedInWrite: (path) => written.some(({ pattern }) => namesOf(path).includes(pattern)),
    writeCount: () => written.length,

    takeSteps() {
      const taken = steps;
      steps = 0;
      return taken;
    },

    doubtWritesSince(count) {
      for (const write of written.slice(count))
        if (!write.isNew && write.content !== FOLDER) write.content = UNKNOWN_TEXT;
    },

    resolve(path) {
      const [known, rest] = splitAtHole(path);
      const real = look(known, "place")?.real;
      return real === undefined ? path : rest ? `${real}/${rest}` : real;
    },

    write(pattern, content, recursive) {
      const isPlain = isExact(pattern) && !isGlob(pattern);
      const isMissing = isPlain && look(pattern, "place")?.kind === "missing";
      written.push({ pattern, content, recursive, isPlain, isNew: isMissing && writtenAt(pattern) === undefined });
      if (isMissing) made.add(pattern);
    },
  };
}
