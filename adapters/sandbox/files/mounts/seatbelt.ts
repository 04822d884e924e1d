// Turns a view into the lists of paths that macOS's Seatbelt takes. It can only refuse a path, and not replace one.
import { dirname, join } from "node:path";
import type { Draft } from "../draft.ts";
import { entriesOf } from "../exact-paths.ts";
import { isUnder, TEMPORARY_FOLDERS } from "../places.ts";

/** A denial wins over `allowWrite`. `allowRead` wins over a denial, and so holds only the sandbox's own folders. */
export interface PathLists {
  allowWrite: string[];
  denyWrite: string[];
  denyRead: string[];
  allowRead: string[];
}

export function pathLists({ view, confinement, hidden, watched, writable, temporary }: Draft): PathLists {
  /** Lists what an empty folder keeps from the call, leaving out whatever is shown inside it. */
  const covered = (folder: string): string[] =>
    view.below(folder).some((path) => view.shows(path))
      ? entriesOf(folder)
          .map(({ name }) => join(folder, name))
          .flatMap((path) => (view.mounts.has(path) ? [] : covered(path)))
      : [folder];

  const lists: PathLists = {
    allowWrite: [...confinement.write, ...writable, temporary],
    denyWrite: [...hidden, ...watched],
    denyRead: [...hidden],
    allowRead: [temporary],
  };
  for (const [path, mount] of view.mounts) {
    if (path === "/" || mount.kind === "link") continue;
    if (mount.kind === "substitute" && mount.writable) {
      lists.allowWrite.push(mount.source);
      lists.allowRead.push(mount.source);
      continue;
    }
    if (mount.kind !== "real" && !TEMPORARY_FOLDERS.includes(path)) lists.denyRead.push(...covered(path));
    if (!view.canChange(path) && isUnder(writable, dirname(path))) lists.denyWrite.push(path);
  }
  // The sandbox's own folders lie in a hidden one, which must not be refused as a whole.
  lists.denyWrite = lists.denyWrite.filter((path) => !lists.allowRead.some((own) => isUnder([path], own)));
  return lists;
}
