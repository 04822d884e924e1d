// Makes a widened call run the scripts that were reviewed, and not what a background job has put in their place.
import { dirname, join } from "node:path";
import { sha256 } from "../../../../core/base/digest.ts";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import { ancestorsOf, realPath } from "../../../hosts/shared/files.ts";
import { type Draft, showContent } from "../draft.ts";
import { IS_LINUX, readExact, statOf } from "../exact-paths.ts";
import { isUnder, TEMPORARY_FOLDERS } from "../places.ts";
import { type Stages, stageFolder } from "./staging.ts";

/** Returns the real file that review read for a path. The conversation's /tmp comes before the machine's. */
function reviewedFile(path: string, conversationTemporary?: string): string {
  const root = TEMPORARY_FOLDERS.find((folder) => isWithin(folder, path));
  const own = root && conversationTemporary && join(conversationTemporary, path.slice(root.length));
  return own && statOf(own)?.isFile() ? own : realPath(path);
}

/** Checks each script, and shows the call a copy of the very bytes that were checked. */
export function pinScripts(draft: Draft, stages: Stages, conversationTemporary?: string): void {
  const { confinement, view, writable, hidden } = draft;
  for (const [path, digest] of Object.entries(confinement.widened?.scripts ?? {})) {
    const file = reviewedFile(path, conversationTemporary);
    const isTemporary = conversationTemporary !== undefined && isWithin(conversationTemporary, file);
    const content = readExact(file);
    if (!content || ![sha256(content), sha256(content.toString())].includes(digest)) {
      throw new Error(`${path} has changed since it was approved. Run the command again, to have it reviewed afresh.`);
    }
    if (!IS_LINUX) {
      view.set(file, { kind: "real", writable: false });
      continue;
    }
    if (!isTemporary && (isUnder(hidden, file) || draft.standIns.has(file))) continue;

    // A job in another call can remove a mount by renaming what it stands on. It cannot reach a stage, so every folder
    // on the way to the script that such a job could change becomes one.
    const place = isTemporary ? path : file;
    const changeable = [confinement.workspace, ...writable];
    const folders = [path, place].flatMap((name) => ancestorsOf(dirname(name)).toReversed());
    for (const folder of folders) {
      const isOnTheWay = isUnder(changeable, folder) && view.shows(folder) && realPath(folder) === folder;
      if (isOnTheWay) stageFolder(draft, stages, folder);
    }
    showContent(draft, place, content, (statOf(file)?.mode ?? 0o644) & 0o777);
  }
}
