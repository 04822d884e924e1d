// The file system as one call sees it: a table of mounts, in which the deepest one above a path decides.
import { dirname } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";

export type Mount =
  /** The machine's own file or folder. */
  | { kind: "real"; writable: boolean }
  /** A file or folder of the sandbox's, in place of the machine's. */
  | { kind: "substitute"; source: string; writable: boolean }
  /** An empty, read-only folder. */
  | { kind: "empty" }
  | { kind: "link"; target: string };

export const READ_ONLY: Mount = { kind: "real", writable: false };
export const WRITABLE: Mount = { kind: "real", writable: true };
export const EMPTY: Mount = { kind: "empty" };

export class View {
  readonly mounts = new Map<string, Mount>([["/", EMPTY]]);

  set(path: string, mount: Mount): void {
    this.mounts.set(path, mount);
  }

  /** Returns the path of the mount that decides what is at `path`. */
  mountPointOf(path: string): string {
    return this.mounts.has(path) ? path : this.mountPointOf(dirname(path));
  }

  at(path: string): Mount {
    return this.mounts.get(this.mountPointOf(path)) ?? EMPTY;
  }

  /** Whether the call sees the machine's own file at this path. */
  shows(path: string): boolean {
    return this.at(path).kind === "real";
  }

  /** Whether the call can change the machine's own file at this path. */
  canChange(path: string): boolean {
    const mount = this.at(path);
    return mount.kind === "real" && mount.writable;
  }

  /** Lists the mount points strictly inside a folder. */
  below(folder: string): string[] {
    return [...this.mounts.keys()].filter((path) => path !== folder && isWithin(folder, path));
  }

  /** Lists the mounts so that each comes after the ones above it. */
  inOrder(): [path: string, mount: Mount][] {
    return [...this.mounts].sort(([first], [second]) => first.length - second.length);
  }
}
