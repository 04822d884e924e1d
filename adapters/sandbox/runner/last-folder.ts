// Carries `cd` over to the host's shell, which follows a link that the runner leaves for it.
import { accessSync, constants, symlinkSync } from "node:fs";
import { attempt, isWithin, realPath } from "../../hosts/shared/files.ts";
import { stateFolder } from "../../hosts/shared/state-folder.ts";
import type { CallRequest } from "../keeper/protocol.ts";

/** Whether a path, or what it links to, is in one of these folders. */
export const isUnder = (folders: string[], path: string) =>
  folders.some((folder) => isWithin(folder, path) || isWithin(folder, realPath(path)));

function canEnter(folder: string): boolean {
  try {
    accessSync(`${folder}/.`, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Points the link at the folder in which the command ended. Returns a note for the agent if the host cannot go there. */
export function leaveFolderLink(link: string, last: string | undefined, request: CallRequest): string | undefined {
  const { cwd, confinement } = request;
  const wanted = last ?? cwd;
  const closed = [...confinement.hidden, realPath(stateFolder())];
  const isReachable = wanted === cwd || !isUnder(closed, wanted);
  const folder = [...(isReachable ? [wanted] : []), cwd, confinement.workspace].find(canEnter) ?? "/";
  attempt(() => symlinkSync(folder, link));
  if (folder === wanted) return undefined;
  return `Skillguard: the next call starts in ${folder}, because the host cannot enter the folder in which this one ended.`;
}
