import type { Home } from "../../home/layout.ts";
import { moveOut } from "../../tools/backup/move-out.ts";
import { restoreHome } from "../../tools/backup/restore.ts";
import { backUpHome } from "../../tools/backup/write.ts";
import { type Answer, warn } from "../output.ts";

export function backup(home: Home, path: string, isMove: boolean): Answer {
  const { file, skipped } = isMove ? moveOut(home, path) : backUpHome(home, path);
  for (const { path, reason } of skipped) warn(`${path} ${reason}, and is left out.`);
  const lines = isMove
    ? [
        `Wrote ${file}. It holds this home's credentials, so keep it private.`,
        `${home.dir} is retired, and will not start again.`,
        "Within a day, take the file to the new machine and run there: skillguard restore FILE",
      ]
    : [`Wrote ${file}. It holds no credential, but does hold any password file or TLS key in the home.`];
  return { json: { file }, lines };
}

export async function restore(home: Home, file: string, force: boolean): Promise<Answer> {
  const { moved, notMovedBecause, setAside, tampered } = await restoreHome(home, file, force);
  if (tampered) warn(`The backup's audit trail is NOT INTACT at row ${tampered.seq}: ${tampered.reason}.`);
  if (notMovedBecause) {
    warn(`${file} is a move file, but was restored as an ordinary backup, because ${notMovedBecause}.`);
    warn("If this home is running on another machine, stop it there before you start it here.");
  }
  return {
    json: { home: home.dir, set_aside: setAside ?? null, moved },
    lines: [
      `Restored ${home.dir}.${setAside ? ` What was there is in ${setAside}.` : ""}`,
      moved
        ? "The home has moved here, with its leases and credentials. Delete every copy of the file, and run: skillguard up"
        : "It starts frozen, with no leases or logins, and with new credentials. Start it, check skillguard state, and thaw it.",
    ],
  };
}
