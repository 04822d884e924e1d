// Replaces a folder with a stage: a private folder into which the real one's entries are mounted. A mount cannot be
// made, replaced or removed, so this is how a call does those to one name in a read-only folder, and to no other.
import { chmodSync, mkdtempSync, readlinkSync, rmdirSync, unlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import type { Resource } from "../../../../core/review/resources.ts";
import { ancestorsOf, attempt } from "../../../hosts/shared/files.ts";
import { setAside } from "../after/set-aside.ts";
import type { Draft } from "../draft.ts";
import { copyEntry, entriesOf, inFolderOf, makeFolderExact, statOf } from "../exact-paths.ts";
import { isUnder, TEMPORARY_FOLDERS } from "../places.ts";
import { isInClass } from "../survey/classes.ts";
import { WRITABLE } from "./view.ts";

/** Each entry costs a mount. Of a larger read-only folder, a stage shows only what the call is seen to read. */
const MAX_ENTRIES = 500;
/** What is larger than this is mounted and not copied. It can then be changed and emptied, but not removed. */
const MAX_COPY = { entries: 5000, bytes: 128 * 1024 * 1024 };

interface Stage {
  source: string;
  /** Whether the real folder was writable, so that whatever the call adds to it is kept. */
  keepsAll: boolean;
  /** The paths that the call may make, replace or remove. */
  named: string[];
  /** By its real path, the stamp of each copy that was put on the stage. */
  copies: Map<string, string | undefined>;
}

export type Stages = Map<string, Stage>;

/** Lists a path and all that is in it, each folder before its entries. */
function* treeOf(path: string): Generator<string> {
  const stats = statOf(path);
  if (stats) yield path;
  if (stats?.isDirectory()) for (const { name } of entriesOf(path)) yield* treeOf(join(path, name));
}

function stampOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats && (stats.isDirectory() ? "folder" : `${stats.ino} ${stats.ctimeMs} ${stats.mtimeMs} ${stats.size}`);
}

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
  const stage: Stage = { source: mkdtempSync(join(draft.folder, "stage-")), keepsAll, named: [], copies: new Map() };
  chmodSync(stage.source, 0o755);
  view.set(folder, { kind: "substitute", source: stage.source, writable: true });
  stages.set(folder, stage);
  return stage;
}

/** Lists what to copy so that a call can replace or remove a path, or returns undefined if it must stay a mount. */
function toCopy({ view, confinement }: Draft, path: string): string[] | undefined {
  const isPlain = view.canChange(path) && view.below(path).length === 0 && !isWithin(path, confinement.workspace);
  // Only a widened call's processes end with it. Another call's job would go on writing to the copy.
  if (!confinement.widened || !isPlain) return undefined;
  const paths: string[] = [];
  let bytes = 0;
  for (const inner of treeOf(path)) {
    bytes += statOf(inner)?.size ?? 0;
    if (paths.push(inner) > MAX_COPY.entries || bytes > MAX_COPY.bytes) return undefined;
  }
  return paths;
}

/** Opens the entries of `write` that a plain mount cannot: those that do not exist, and those that a yes lets go. */
export function stageNamedFiles(draft: Draft, stages: Stages): void {
  const { view, confinement, hidden } = draft;
  for (const path of confinement.write.toSorted((first, second) => first.length - second.length)) {
    const folder = ancestorsOf(dirname(path)).find((folder) => statOf(folder)?.isDirectory()) ?? "/";
    const isForbidden = isUnder(hidden, path) || isInClass("settings", path, false);
    const isOpen = view.canChange(folder) || [...stages.values()].some(({ named }) => isUnder(named, path));
    if (isForbidden || isOpen || ["/", ...TEMPORARY_FOLDERS].includes(folder)) continue;
    const originals = statOf(path) ? toCopy(draft, path) : [];
    if (!originals) continue;

    const { source, named, copies } = stageFolder(draft, stages, folder);
    named.push(path);
    view.mounts.delete(path);
    for (const original of originals) {
      const copy = join(source, relative(folder, original));
      copyEntry(original, copy);
      copies.set(original, stampOf(copy));
    }
  }
}

/** Makes in the real folder the changes that the call made under one path of the stage. */
function carry(folder: string, { source, copies }: Stage, path: string): void {
  const onStage = (real: string) => join(source, relative(folder, real));
  for (const [real, stamp] of [...copies].filter(([real]) => isWithin(path, real)).toReversed()) {
    const now = stampOf(onStage(real));
    const isReplaced = now !== stamp && [now, stamp].includes("folder");
    if (stamp && (!now || isReplaced) && statOf(real)) inFolderOf(real, stamp === "folder" ? rmdirSync : unlinkSync);
  }
  for (const staged of treeOf(onStage(path))) {
    const real = join(folder, relative(source, staged));
    if (copies.get(real) === stampOf(staged)) continue;
    makeFolderExact(dirname(real));
    copyEntry(staged, real);
  }
}

/** Carries each stage's changes into its real folder. It sets aside and returns the writes that were not allowed. */
export function unstage({ view, writable }: Draft, stages: Stages): Resource[] {
  const lost: string[] = [];
  for (const [folder, stage] of stages) {
    const { source, keepsAll, named } = stage;
    const accounted = [...view.below(folder), ...named];
    const added = entriesOf(source)
      .map(({ name }) => join(folder, name))
      .filter((path) => !accounted.some((other) => isWithin(path, other)));
    for (const path of [...named, ...added]) {
      const isAllowed = keepsAll || named.includes(path);
      if (isAllowed && attempt(() => carry(folder, stage, path) ?? true)) continue;
      attempt(() => setAside(join(source, relative(folder, path)), path));
      lost.push(path);
    }
    // What was carried is searched like any other write.
    for (const path of keepsAll ? [folder] : named) view.set(path, WRITABLE);
    writable.push(...named.filter((path) => !writable.includes(path)));
  }
  return lost.map((target) => ({ kind: "write", target }));
}
