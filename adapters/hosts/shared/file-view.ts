// How a tool call sees this machine's files, where a sandbox shows it other files than the host's own process sees.
import { lstatSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import type { FileInfo } from "../../../core/effects/engine/virtual-fs.ts";
import { attempt, isSkill, isWithin, lookAt, MAX_LINKS, realPath } from "./files.ts";

const TMP = "/tmp";

export interface FileView {
  /** Describes what the call would find at a path. `withContent` adds a file's text or a folder's entries. */
  lookAt(path: string, withContent: boolean): FileInfo;
  /** Returns the folder on this machine from which the Skill at this path is read. */
  skillFolder(path: string): string;
}

export interface ConfinedView extends FileView {
  /** The folder on this machine that confined calls see as /tmp. */
  folder: string;
  /** Returns the path on this machine of what a confined call finds at `path`, or undefined if links form a loop. */
  toLocalPath(path: string): string | undefined;
  /** Returns the name under /tmp of a path in `folder`. Any other path is returned unchanged. */
  toConfinedPath(path: string): string;
}

export const MACHINE_VIEW: FileView = { lookAt, skillFolder: (path) => path };

const exists = (path: string) => attempt(() => lstatSync(path)) !== undefined;

/**
 * Returns the view of a conversation whose /tmp is `folder`. A path under /tmp is the conversation's, unless only the
 * machine has something there, such as a log that the user asks about. The workspace and the home are the machine's
 * even if they lie in /tmp.
 */
export function confinedView(folder: string, workspace: string): ConfinedView {
  const mounted = [workspace, homedir()].map((path) => realPath(path)).filter((path) => isWithin(TMP, path));

  /** Translates a path whose folders hold no link. */
  function locate(path: string): string {
    if (!isWithin(TMP, path) || mounted.some((mount) => isWithin(mount, path))) return path;
    const own = join(folder, relative(TMP, path));
    return exists(own) || !exists(path) ? own : path;
  }

  /** Follows links as a confined call would. Outside the sandbox, a link to /tmp or through `..` leads elsewhere. */
  function followLinks(path: string): string | undefined {
    const names = path.split("/");
    let reached = "/";
    let links = 0;
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      const next = join(reached, name);
      const target = attempt(() => readlinkSync(locate(next)));
      if (target === undefined) reached = next;
      else if (++links > MAX_LINKS) return undefined;
      else {
        names.unshift(...target.split("/"));
        if (target.startsWith("/")) reached = "/";
      }
    }
    return reached;
  }

  return {
    folder,

    lookAt(path, withContent) {
      const real = followLinks(path);
      if (real === undefined) return { kind: "missing" };
      return { ...lookAt(locate(real), withContent), real: real === path ? undefined : real };
    },

    // The machine's copy comes first. Otherwise an empty folder of the same name would lift a Skill's cap.
    skillFolder: (path) => (isSkill(path) ? path : locate(path)),

    toLocalPath(path) {
      const real = followLinks(path);
      return real && locate(real);
    },

    toConfinedPath: (path) => (isWithin(folder, path) ? join(TMP, relative(folder, path)) : path),
  };
}
