// Checks of the machine that the gateway runs on.

import { existsSync, readdirSync, statfsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { MIB } from "../../../core/base/sizes.ts";
import { formatList } from "../../../core/base/text.ts";
import { HOSTS } from "../../../core/hosts/index.ts";
import { startClock } from "../../system/clock.ts";
import { type Check, failure, ok, warning } from "./check.ts";

export const clock: Check = async (home) => {
  const running = await startClock();
  running.stop();
  const fix = "Check the network and timedatectl. A Pi keeps time through a power cut only with a battery clock";
  if (!running.synchronised())
    return failure("the time service has not synchronised since boot, so older leases wait", fix);
  const written = statSync(home.store, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return written > Date.now() + 60_000
    ? failure("the clock is behind the last write to the store", fix)
    : ok("no time service is waiting to synchronise");
};

/** Checks that no other user can change the config, or read the credentials and the store. */
export const fileModes: Check = ({ dir, config, creds, data }) => {
  const hasMode = (bits: number) => (path: string) =>
    ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & bits) !== 0;
  const credentials = existsSync(creds) ? readdirSync(creds).map((name) => join(creds, name)) : [];
  const open = [...[dir, config].filter(hasMode(0o022)), ...[creds, data, ...credentials].filter(hasMode(0o077))];
  return open.length === 0
    ? ok("only this user can read the credentials or change the home")
    : failure(`other users can reach ${formatList(open, "and")}`, `chmod -R go-rwx ${dir}`);
};

/** Checks that no agent on this machine can read an owner's credential. */
export const ownerCredential: Check = (home, { owners }) => {
  const fix =
    "Run Skillguard as a user of its own, or the agents as another, and give each agent only its own credential";
  const exposed = owners.map(home.credential).filter((file) => existsSync(file) && (statSync(file).mode & 0o044) !== 0);
  if (exposed.length > 0)
    return failure(
      `other users, and so their agents, may read ${formatList(exposed, "and")}`,
      `chmod 600 ${exposed.join(" ")}, then skillguard credential rotate ${owners[0]}`,
    );
  const agents = Object.values(HOSTS)
    .filter(({ configFolders }) => configFolders.some((folder) => existsSync(join(homedir(), folder))))
    .map(({ name }) => name);
  return agents.length === 0
    ? ok("no known agent is set up for this user")
    : warning(`this user also runs ${formatList(agents, "and")}, which can read the owner's credential`, fix);
};

export const disk: Check = (home, { audit }) => {
  const { bavail, bsize } = statfsSync(home.dir);
  const free = Math.floor((bavail * bsize) / MIB);
  const fix = "Free some space, or lower audit.max_mb. With a full disk, agents' commands are refused";
  if (free < 64) return failure(`only ${free} MiB are free`, fix);
  return free < 2 * audit.max_mb
    ? warning(`${free} MiB are free, and the audit trail may take ${audit.max_mb}`, fix)
    : ok(`${free} MiB are free`);
};
