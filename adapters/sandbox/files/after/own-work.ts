// Remembers which guarded files the conversation made itself. A key that a call generated is no secret from the next
// call, and a repository that a call cloned must be one that a later call can delete.
import { dirname } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import type { Draft } from "../draft.ts";
import { statOf } from "../exact-paths.ts";
import { isInClass } from "../survey/classes.ts";
import type { Finding } from "../survey/index.ts";

/** Whether the conversation made a file, and nobody else has changed it since. */
export const isOwnWork = ({ memory }: Draft, path: string) =>
  memory.made.has(path) && memory.made.get(path) === statOf(path)?.ctimeMs;

/** Notes the repositories that a call has made in folders that are new too. */
export function noteClones({ memory, confinement, findings: before }: Draft, after: Finding[]): void {
  for (const { path } of after) {
    if (!path.endsWith("/.git") || before.some((finding) => finding.path === path)) continue;
    const root = dirname(path);
    if (root !== confinement.workspace && (statOf(root)?.birthtimeMs ?? 0) >= memory.since) memory.clones.add(root);
  }
}

/**
 * Whether a file belongs to one of those repositories. It must be in its class by its path inside the repository, so
 * that `git init .claude` excuses nothing.
 */
export function cameWithClone({ memory }: Draft, { path, kind, isFolder }: Finding): boolean {
  const fits = (inner: string) => (kind !== "settings" && kind !== "protected") || isInClass(kind, inner, isFolder);
  return [...memory.clones].some((root) => isWithin(root, path) && fits(path.slice(root.length)));
}

/** Notes which of the findings the call wrote. */
export function noteOwnWork(draft: Draft, findings: Finding[], startedAt: number): void {
  for (const finding of findings) {
    const { kind, path, isFolder } = finding;
    // A widened call may have written a real secret, as `cp .env .env.old` does.
    const isOwn =
      kind === "secret" || kind === "mixed"
        ? !isFolder && !draft.confinement.widened
        : cameWithClone(draft, finding) || (kind === "git-pointer" && path.endsWith("/commondir"));
    const ctimeMs = statOf(path)?.ctimeMs ?? 0;
    if (isOwn && ctimeMs >= startedAt) draft.memory.made.set(path, ctimeMs);
  }
}
