// Undoes what no mount can prevent. A mount needs a file to stand on, so a call can make a protected file that did not
// exist. When the call ends, each such file is moved to a folder where nothing will run it.
import { readlinkSync, rmdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Resource } from "../../../../core/review/resources.ts";
import { attempt } from "../../../hosts/shared/files.ts";
import { type Draft, NOTE_START } from "../draft.ts";
import { entriesOf, firstLinkOn, inFolderOf, makeFolderExact, readExact, statOf } from "../exact-paths.ts";
import { dropUnsafeSettings } from "../git/config.ts";
import { isSoundPointer } from "../git/repositories.ts";
import { surveyWritable } from "../git/submodules.ts";
import { isOpened } from "../mounts/guard.ts";
import type { Finding } from "../survey/index.ts";
import { cameWithClone, noteClones } from "./own-work.ts";
import { reclaim, setAside } from "./set-aside.ts";

/** Searches the writable folders again, and first opens any that the call has closed. */
function surveyAgain(draft: Draft, opened: string[] = []): Finding[] {
  const findings = draft.writable.flatMap((root) => surveyWritable(draft.memory.survey, root));
  const closed = pathsOf(findings, "closed").filter((path) => draft.view.canChange(path) && !opened.includes(path));
  closed.forEach(reclaim);
  return closed.length > 0 ? surveyAgain(draft, [...opened, ...closed]) : findings;
}

const pathsOf = (findings: Finding[], kind: Finding["kind"]) =>
  findings.filter((finding) => finding.kind === kind).map(({ path }) => path);

const isCopiedNote = (path: string) =>
  (statOf(path)?.size ?? 0) >= NOTE_START.length && readExact(path)?.toString().startsWith(NOTE_START);

/** A file keeps these when its folder is renamed. The time of birth tells it from a later file with the same inode. */
function identityOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats && `${stats.dev} ${stats.ino} ${stats.birthtimeMs}`;
}

/** Runs every step, so that one file which cannot be moved does not save the others. It then throws the first error. */
function runAll(steps: (() => unknown)[]): void {
  const errors: unknown[] = [];
  for (const step of steps) {
    try {
      step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

/** A write that was undone. */
export interface Undone extends Resource {
  /** Where the file that was taken away is now. */
  keptAt?: string;
  /** The file was a copy of the note that stands for a hidden file. */
  isCopiedNote?: boolean;
}

interface Check {
  undone: Undone[];
  /** The findings that no mount kept the call from writing. */
  checked: Finding[];
}

/** Is called before a call starts. It returns the function that undoes the call's protected writes, which can be run again. */
export function watchProtectedWrites(draft: Draft): () => Check {
  const { view } = draft;
  // The user may rename a folder during the call. The guarded files in it are then still theirs.
  const guarded = new Set(
    draft.findings.filter(({ path }) => !view.canChange(path)).map(({ path }) => identityOf(path)),
  );

  return () => {
    const all = surveyAgain(draft);
    const ordinary = pathsOf(all, "ordinary");
    const gitFolders = pathsOf([...all, ...draft.findings], "git-folder");
    const undone = new Map<string, Undone>();
    const noteUndone = (target: string, more = {}) =>
      undone.set(target, { ...undone.get(target), kind: "write", target, ...more });
    noteClones(draft, all);

    function remove(path: string, more: Partial<Undone> = {}): void {
      if (statOf(path)) noteUndone(path, { ...more, keptAt: setAside(path) });
    }

    /** Removes a path, apart from what the call was allowed to make in it. */
    function sweep(path: string): void {
      if (isOpened(draft, path) || ordinary.includes(path) || !view.canChange(path)) return;
      if (statOf(path)?.isDirectory()) {
        reclaim(path);
        for (const { name } of entriesOf(path)) sweep(join(path, name));
        attempt(() => inFolderOf(path, rmdirSync));
      } else remove(path);
    }

    function sweepHooks(folder: string): void {
      if (!statOf(folder)?.isDirectory()) remove(folder);
      for (const { name } of entriesOf(folder)) if (!name.endsWith(".sample")) sweep(join(folder, name));
    }

    function cleanConfig(file: string): void {
      const outcome = attempt(() => dropUnsafeSettings(draft, file));
      if (outcome === undefined) remove(file);
      if (outcome === "changed") noteUndone(file);
    }

    function restoreLink(path: string, target: string): void {
      if (!view.canChange(path) || attempt(() => readlinkSync(path)) === target) return;
      remove(firstLinkOn(dirname(path)) ?? path);
      makeFolderExact(dirname(path));
      inFolderOf(path, (held) => symlinkSync(target, held));
      noteUndone(path);
    }

    // A clone brings its own settings files, and must not look changed. Its hooks and config are still checked.
    const checks: Partial<Record<Finding["kind"], (finding: Finding) => unknown>> = {
      settings: (finding) => cameWithClone(draft, finding) || remove(finding.path),
      protected: (finding) => cameWithClone(draft, finding) || sweep(finding.path),
      // Left in place, a copy of the note would pass for the secret, and the user might delete the original.
      secret: ({ path }) => isCopiedNote(path) && remove(path, { isCopiedNote: true }),
      "git-pointer": ({ path }) => isSoundPointer(path, gitFolders) || remove(path),
      "git-hooks": ({ path }) => sweepHooks(path),
      "git-config": ({ path }) => cleanConfig(path),
    };
    const unguarded = all.filter(
      ({ path }) => view.canChange(path) && !draft.links.has(path) && !guarded.has(identityOf(path)),
    );
    const unasked = unguarded.filter(({ path, kind }) => kind === "settings" || !isOpened(draft, path));
    runAll([
      ...unasked.map((finding) => () => checks[finding.kind]?.(finding)),
      ...[...draft.watched].map((path) => () => sweep(firstLinkOn(path) ?? path)),
      ...[...draft.links].map((link) => () => restoreLink(...link)),
    ]);
    return { undone: [...undone.values()], checked: unasked };
  };
}
