// Replaces a folder with a stage: a private folder into which the real one's entries are mounted. A mount needs
// something to stand on, so this is how a call makes one new file in a read-only folder, and no other.
import { chmodSync, mkdtempSync, readlinkSync, unlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isWithin } from "../../../core/effects/engine/pattern.ts";
import type { Resource } from "../../../core/review/resources.ts";
import { ancestorsOf, attempt } from "../../hosts/shared/files.ts";
import { isInClass } from "./classes.ts";
import type { Draft } from "./draft.ts";
import { copyExact, entriesOf, inFolderOf, makeFolderExact, readExact, statOf } from "./exact-paths.ts";
import { isUnder, TEMPORARY_FOLDERS } from "./places.ts";

/** Each entry costs a mount. Of a larger read-only folder, a stage shows only what the call is seen to read. */
const MAX_ENTRIES = 500;

interface Stage {
  source: string;
  /** Whether the real folder was writable, so that whatever the call adds to it is kept. */
  keepsAll: boolean;
  /** The paths that the call may make or replace, each with what it held before. */
  named: Map<string, Buffer | undefined>;
}

export type Stages = Map<string, Stage>;

export function stageFolder(draft: Draft, stages: Stages, folder: string): Stage {
  const { view, confinement } = draft;
  const known = stages.get(folder);
  if (known) return known;

  const mount = view.at(folder);
  const keepsAll = view.canChange(folder);
  const entries = mount.kind === "real" ? entriesOf(folder) : [];
  for (const entry of entries) {
    const path = join(folder, entry.name);
    const isWanted = keepsAll || entries.length <= MAX_ENTRIES || confinement.read.some((read) => isWithin(path, read));
    if (view.mounts.has(path) || !isWanted) continue;
    view.set(path, entry.isSymbolicLink() ? { kind: "link", target: readlinkSync(path) } : mount);
  }
  const stage: Stage = { source: mkdtempSync(join(draft.folder, "stage-")), keepsAll, named: new Map() };
  chmodSync(stage.source, 0o755);
  view.set(folder, { kind: "substitute", source: stage.source, writable: true });
  stages.set(folder, stage);
  return stage;
}

/** Opens the entries of `write` that a plain mount cannot: those that do not exist, and files that a yes lets go. */
export function stageNamedFiles(draft: Draft, stages: Stages): void {
  const { view, confinement, hidden } = draft;
  for (const path of confinement.write) {
    const folder = ancestorsOf(dirname(path)).find((folder) => statOf(folder)?.isDirectory()) ?? "/";
    const isForbidden = isUnder(hidden, path) || isInClass("settings", path, false);
    if (isForbidden || view.canChange(folder) || ["/", ...TEMPORARY_FOLDERS].includes(folder)) continue;

    // A file that is mounted can be written in place, but not replaced or removed, as `sed -i` and `rm` do.
    const before = confinement.widened && view.canChange(path) ? readExact(path) : undefined;
    if (statOf(path) && !before) continue;
    const { source, named } = stageFolder(draft, stages, folder);
    named.set(path, before);
    view.mounts.delete(path);
    if (before) copyExact(path, join(source, relative(folder, path)));
  }
}

/** Carries what the call made on each stage into the real folder. It returns the writes that were left behind. */
export function unstage({ view }: Draft, stages: Stages): Resource[] {
  const lost: string[] = [];
  for (const [folder, { source, keepsAll, named }] of stages) {
    const staged = (path: string) => join(source, relative(folder, path));
    const carry = (path: string, before?: Buffer) => {
      if (before && readExact(staged(path))?.equals(before)) return true;
      if (statOf(staged(path))) {
        makeFolderExact(dirname(path));
        copyExact(staged(path), path);
      } else if (before) inFolderOf(path, unlinkSync);
      return true;
    };

    const accounted = [...view.below(folder), ...named.keys()];
    const added = entriesOf(source)
      .map(({ name }) => join(folder, name))
      .filter((path) => !accounted.some((other) => isWithin(path, other)));
    for (const [path, before] of named) if (!attempt(() => carry(path, before))) lost.push(path);
    for (const path of added) if (!keepsAll || !attempt(() => carry(path))) lost.push(path);
  }
  return lost.map((target) => ({ kind: "write", target }));
}
