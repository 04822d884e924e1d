// Removes what dead keepers have left, the folders that are no longer used, and what was set aside long ago.
import { execFile } from "node:child_process";
import { lstatSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { attempt } from "../../hosts/shared/files.ts";
import { setAsideFolder } from "../files/index.ts";
import { cachesFolder, conversationsFolder } from "../folders.ts";
import { systemProgram } from "../programs.ts";

const DAY_MS = 86_400_000;
/** How long each is kept after its last use. The host's shell follows a `cd-` link as soon as the runner ends. */
const KEEP_MS = { conversation: 7 * DAY_MS, caches: 30 * DAY_MS, setAside: 30 * DAY_MS, link: 60_000 };

export const keeperFolder = (conversation: string, pid: number) => join(conversation, `keeper-${pid}`);

const entriesOf = (folder: string) => (attempt(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
const isRunning = (pid: number) => attempt(() => process.kill(pid, 0)) === true;

/** Lists the keepers that have a folder in a conversation's. */
export const keepersOf = (conversation: string) =>
  entriesOf(conversation).flatMap((folder) => {
    const pid = Number(/\/keeper-(\d+)$/.exec(folder)?.[1]);
    return pid ? { pid, folder, isRunning: isRunning(pid) } : [];
  });

/** Removes a folder that calls have written, as far as it can. Neither step follows a link. */
export async function removeTree(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true });
  // Go, for one, makes the folders of its cache read-only.
  const unlock = () => promisify(execFile)(systemProgram("chmod"), ["-R", "u+rwx", path]);
  await remove()
    .catch(() => unlock().then(remove))
    .catch((error) => console.error(error));
}

export async function prune(now: number): Promise<void> {
  const isOlder = (ms: number) => (path: string) => now - (attempt(() => lstatSync(path).mtimeMs) ?? now) > ms;
  const conversations = entriesOf(conversationsFolder());
  const isInUse = (conversation: string) => keepersOf(conversation).some((keeper) => keeper.isRunning);
  const links = conversations.flatMap(entriesOf).filter((path) => /\/cd-\w+$/.test(path));

  const stale = [
    ...conversations.filter(isOlder(KEEP_MS.conversation)).filter((conversation) => !isInUse(conversation)),
    ...conversations.flatMap(keepersOf).flatMap((keeper) => (keeper.isRunning ? [] : keeper.folder)),
    ...links.filter(isOlder(KEEP_MS.link)),
    ...entriesOf(cachesFolder()).filter(isOlder(KEEP_MS.caches)),
    ...entriesOf(setAsideFolder()).filter(isOlder(KEEP_MS.setAside)),
  ];
  for (const path of stale) await removeTree(path);
}
