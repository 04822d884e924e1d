// Turns a view into bubblewrap's arguments.
import { unlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ancestorsOf, attempt } from "../../../hosts/shared/files.ts";
import type { Draft } from "../draft.ts";
import { openExact, statOf } from "../exact-paths.ts";
import { SYSTEM_FOLDERS } from "../places.ts";
import { EMPTY, type View } from "./view.ts";

/** bubblewrap takes 9,000 arguments, and slows with the square of the number of mounts. */
const MAX_MOUNTS = 2000;

/** Lists, for each writable mount, the folders in it that lead to another mount. */
function foldersToPin(view: View): Map<string, Set<string>> {
  const pins = new Map<string, Set<string>>();
  for (const path of view.mounts.keys()) {
    if (!view.canChange(dirname(path))) continue;
    const root = view.mountPointOf(dirname(path));
    const between = ancestorsOf(dirname(path)).filter((folder) => folder.length > root.length);
    if (between.length > 0) pins.set(root, new Set([...(pins.get(root) ?? []), ...between]));
  }
  return pins;
}

/**
 * Gives the mounts inside /tmp and the caches an empty folder to stand in, because a call could otherwise put a link on
 * the way to them. It returns a function that removes what bubblewrap will make there to mount files on.
 */
export function groundMounts({ view }: Draft, stages: ReadonlyMap<string, unknown>): () => void {
  const leftovers: string[] = [];
  for (const [root, mount] of view.inOrder()) {
    if (mount.kind !== "substitute" || !mount.writable || stages.has(root)) continue;
    for (const path of view.below(root).filter((path) => view.mountPointOf(dirname(path)) === root)) {
      const [first = ""] = relative(root, path).split("/");
      const place = join(mount.source, first);
      if (statOf(place)?.isSymbolicLink()) unlinkSync(place);
      if (!view.mounts.has(join(root, first))) view.set(join(root, first), EMPTY);
      else if (!statOf(place) && !statOf(path)?.isDirectory()) leftovers.push(place);
    }
  }
  return () => {
    for (const place of leftovers) attempt(() => unlinkSync(place));
  };
}

/**
 * Returns the arguments, and adds to `descriptors` the sources that they name by number. bubblewrap checks that it
 * mounted the very file that a descriptor holds, so a link that is swapped in meanwhile leads nowhere.
 */
export function bubblewrapArguments(view: View, descriptors: number[], firstDescriptor: number): string[] {
  if (view.mounts.size > MAX_MOUNTS) {
    throw new Error(
      `the sandbox would have to guard ${view.mounts.size} files, and can guard ${MAX_MOUNTS}. ` +
        "Name a smaller folder in the command, or start the agent in the project's own folder.",
    );
  }
  const bind = (source: string, path: string, writable: boolean) => {
    if (SYSTEM_FOLDERS.includes(source) && !writable) return ["--ro-bind", source, path];
    const number = firstDescriptor + descriptors.push(openExact(source)) - 1;
    return [writable ? "--bind-fd" : "--ro-bind-fd", String(number), path];
  };
  const pins = foldersToPin(view);
  const mounts = view.inOrder();

  // A folder cannot be renamed while something is mounted on it. These mounts are then buried under the real one,
  // because a visible mount would also stop files from being moved into the folder or out of it.
  const pin = (root: string, folders: Set<string>) => [
    ...bind(root, root, false),
    ...[...folders].sort((first, second) => second.length - first.length).flatMap((folder) => ["--tmpfs", folder]),
  ];

  // An empty folder inside another needs no mount. One that covers a system's secret is closed by its mode, which is
  // quicker than remounting it, and a call that changes the mode gains only an empty scratch folder.
  const emptyFolder = (path: string) => {
    const holder = view.mountPointOf(dirname(path));
    if (path === "/") return { making: [], isSealed: true };
    if (view.at(holder).kind === "empty") return { making: ["--dir", path], isSealed: false };
    const isSystemCover = SYSTEM_FOLDERS.includes(holder) && view.below(path).length === 0;
    return { making: [...(isSystemCover ? ["--perms", "0555"] : []), "--tmpfs", path], isSealed: !isSystemCover };
  };

  const making = mounts.flatMap(([path, mount]) => {
    if (mount.kind === "link") return ["--symlink", mount.target, path];
    if (mount.kind === "substitute") return bind(mount.source, path, mount.writable);
    if (mount.kind === "empty") return emptyFolder(path).making;
    const folders = pins.get(path);
    return [...(folders ? pin(path, folders) : []), ...bind(path, path, mount.writable)];
  });
  const sealed = mounts.filter(([path, { kind }]) => kind === "empty" && emptyFolder(path).isSealed);
  return [...making, "--dev", "/dev", "--proc", "/proc", ...sealed.flatMap(([path]) => ["--remount-ro", path])];
}
