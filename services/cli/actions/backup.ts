import type { Home } from "../../home/layout.ts";
import { backUpHome, restoreHome } from "../../tools/backup.ts";
import { type Answer, warn } from "../output.ts";

export function backup(home: Home, path: string): Answer {
  const { file, skipped } = backUpHome(home, path);
  for (const { path, reason } of skipped) warn(`${path} ${reason}, and is left out.`);
  return {
    json: { file },
    lines: [`Wrote ${file}. It holds no credential, but does hold any password file or TLS key in the home.`],
  };
}

export async function restore(home: Home, file: string, force: boolean): Promise<Answer> {
  const { setAside, tampered } = await restoreHome(home, file, force);
  if (tampered) warn(`The backup's audit trail is NOT INTACT at row ${tampered.seq}: ${tampered.reason}.`);
  return {
    json: { home: home.dir, set_aside: setAside ?? null },
    lines: [
      `Restored ${home.dir}.${setAside ? ` What was there is in ${setAside}.` : ""}`,
      "It starts frozen, with no leases or logins, and with new credentials. Start it, check skillguard state, and thaw it.",
    ],
  };
}
