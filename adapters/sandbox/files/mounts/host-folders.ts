// Keeps a call from making the running host's settings in the workspace. Hosts load new settings at once, and one
// setting can switch Skillguard off, so it would be too late to set such a file aside afterwards.
import { join } from "node:path";
import { HOSTS } from "../../../../core/hosts/index.ts";
import { attempt, isWithin, realPath } from "../../../hosts/shared/files.ts";
import type { Draft } from "../draft.ts";
import { entriesOf, makeFolderExact, statOf } from "../exact-paths.ts";

/**
 * Lists the running host's folders in the workspace, such as `.claude`. A host is known by the settings that it has
 * hidden in its folder of the home, or by a variable that moves that folder.
 */
export function hostFolders({ home, userEnv, confinement: { workspace, hidden } }: Draft): string[] {
  const holdsHidden = (name: string) => {
    const folder = realPath(join(home, name));
    return hidden.some((path) => isWithin(folder, path));
  };
  return Object.values(HOSTS).flatMap(({ configFolders, configVariables = [] }) => {
    const isRunning = configVariables.some((name) => name in userEnv) || configFolders.some(holdsHidden);
    return isRunning ? configFolders.slice(0, 1).map((name) => join(workspace, name)) : [];
  });
}

export const emptyHostFolders = (draft: Draft) =>
  hostFolders(draft).filter((folder) => statOf(folder) && entriesOf(folder).length === 0);

/** Makes the host's folders that are missing, because a read-only mount needs a folder to stand on. It returns them all. */
export function makeHostFolders(draft: Draft): string[] {
  const folders = hostFolders(draft);
  for (const folder of folders) if (draft.view.canChange(folder)) attempt(() => makeFolderExact(folder));
  return folders;
}
