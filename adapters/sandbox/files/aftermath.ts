// Undoes what no mount can prevent. A mount needs a file to stand on, so a call can make a protected file that did not
// exist. When the call ends, each such file is moved to a folder where nothing will run it.
import { chmodSync, mkdirSync, mkdtempSync, readlinkSync, rmdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "../../../core/effects/engine/pattern.ts";
import type { Resource } from "../../../core/review/resources.ts";
import { attempt, realPath } from "../../hosts/shared/files.ts";
import type { Draft } from "./draft.ts";
import { entriesOf, holding, inFolderOf, makeFolderExact, statOf } from "./exact-paths.ts";
import { dropUnsafeSettings } from "./git/config.ts";
import { isSoundPointer } from "./git/repositories.ts";
import { isUnder } from "./places.ts";
import { runProgram } from "./programs.ts";
import type { Finding } from "./survey.ts";

/** Gives the owner back a right to a folder. A call could otherwise keep its file in place with one chmod. */
const allow = (folder: string, rights: number) =>
  attempt(() => holding(folder, (held) => chmodSync(held, statSync(held).mode | rights)));

/** Searches the writable folders again, and first opens any that the call has closed. */
function surveyAgain(draft: Draft, opened = new Set<string>()): Finding[] {
  const findings = draft.writable.flatMap((root) => draft.memory.survey(root)?.findings ?? []);
  const closed = findings.filter(
    ({ kind, path }) => kind === "closed" && draft.view.canChange(path) && !opened.has(path),
  );
  for (const { path } of closed) allow(path, 0o500);
  return closed.length > 0 ? surveyAgain(draft, new Set([...opened, ...closed.map(({ path }) => path)])) : findings;
}

/** Returns the writes that it undid. `startedAt` is when the call began, and `keep` is the folder for what is moved. */
export function undoProtectedWrites(draft: Draft, startedAt: number, keep: string): Resource[] {
  const { view, memory, confinement, writable } = draft;
  const all = surveyAgain(draft);
  const pathsOf = (findings: Finding[], kind: Finding["kind"]) =>
    findings.filter((finding) => finding.kind === kind).map(({ path }) => path);
  const named = confinement.write.filter((path) => !writable.includes(path) || path !== confinement.workspace);
  const undone: string[] = [];

  function setAside(path: string): void {
    if (!statOf(path) || !view.canChange(path)) return;
    mkdirSync(keep, { recursive: true, mode: 0o700 });
    const place = join(mkdtempSync(join(keep, `${new Date().toISOString().slice(0, 10)}-`)), path);
    mkdirSync(dirname(place), { recursive: true });
    for (const folder of [dirname(path), path]) if (statOf(folder)?.isDirectory()) allow(folder, 0o700);
    inFolderOf(path, (held) => runProgram("mv", ["-f", "--", held, place]));
    undone.push(path);
  }

  /** Sets a path aside, apart from what the call was allowed to make in it. */
  function sweep(path: string): void {
    const isAllowed = named.includes(path) || all.some((found) => found.kind === "ordinary" && found.path === path);
    if (isAllowed || !view.canChange(path) || undone.includes(path)) return;
    if (statOf(path)?.isDirectory()) {
      allow(path, 0o700);
      for (const { name } of entriesOf(path)) sweep(join(path, name));
      attempt(() => inFolderOf(path, rmdirSync));
    } else setAside(path);
  }

  // A clone brings its own settings files with it, and must not look changed. Its hooks and config are still checked.
  const before = new Set(draft.findings.map(({ path }) => path));
  for (const { path } of all) {
    const isNewClone = path.endsWith("/.git") && !before.has(path) && !writable.includes(dirname(path));
    const holdsOlderFiles = (statOf(dirname(path))?.birthtimeMs ?? 0) < memory.since;
    if (isNewClone && !holdsOlderFiles && !dirname(path).includes("/.", writable[0]?.length))
      memory.clones.add(dirname(path));
  }
  const inClone = (path: string) => isUnder([...memory.clones], path);
  const gitFolders = [...pathsOf(all, "git-folder"), ...pathsOf(draft.findings, "git-folder")];

  const CHECKS: Partial<Record<Finding["kind"], (path: string) => void>> = {
    settings: (path) => inClone(path) || sweep(path),
    protected: (path) => inClone(path) || sweep(path),
    "git-pointer": (path) => isSoundPointer(path, gitFolders) || setAside(path),
    "git-hooks": (path) => {
      if (!statOf(path)?.isDirectory()) return setAside(path);
      allow(path, 0o700);
      for (const { name } of entriesOf(path)) if (!name.endsWith(".sample")) sweep(join(path, name));
    },
    "git-config": (path) => {
      allow(dirname(path), 0o700);
      const outcome = attempt(() => dropUnsafeSettings(draft, path));
      if (outcome === undefined) setAside(path);
      else if (outcome === "changed") undone.push(path);
    },
  };

  const unguarded = all.filter(({ path }) => view.canChange(path) && !draft.links.has(path) && !named.includes(path));
  // One file that cannot be moved must not save the others.
  const steps = [
    ...unguarded.map(
      ({ kind, path }) =>
        () =>
          CHECKS[kind]?.(path),
    ),
    ...[...draft.watched].map((path) => () => sweep(firstLinkOn(path, writable) ?? path)),
    ...[...draft.links].map(([path, target]) => () => {
      if (!view.canChange(path) || attempt(() => readlinkSync(path)) === target) return;
      setAside(path);
      makeFolderExact(dirname(path));
      inFolderOf(path, (held) => symlinkSync(target, held));
      undone.push(path);
    }),
  ];
  const failures = steps.flatMap((step) => {
    try {
      step();
      return [];
    } catch (error) {
      return [error];
    }
  });

  for (const { kind, path, isFolder } of unguarded) {
    const ctimeMs = statOf(path)?.ctimeMs ?? 0;
    const isSecret = kind === "secret" || kind === "mixed";
    // A widened call may have written a real secret, as `cp .env .env.old` does.
    const isOwn = isSecret ? !isFolder && !confinement.widened : inClone(path) || isOfClone(path);
    if (isOwn && ctimeMs >= startedAt) memory.made.set(path, ctimeMs);
  }
  if (failures.length > 0) throw failures[0];
  return [...new Set(undone)].map((target) => ({ kind: "write", target }));

  /** Whether a path is among the files that git keeps for a linked work tree. */
  function isOfClone(path: string): boolean {
    return /\/worktrees\/[^/]+\/commondir$/.test(path);
  }
}

/** Returns the link that now stands in place of one of the folders on the way to a watched path. */
function firstLinkOn(path: string, writable: string[]): string | undefined {
  const folder = dirname(path);
  if (!writable.some((root) => isWithin(root, folder) && root !== folder) || realPath(folder) === folder)
    return undefined;
  return firstLinkOn(folder, writable) ?? folder;
}
