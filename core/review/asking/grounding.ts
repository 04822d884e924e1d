// What the user's own request puts in scope: the folders and servers that they typed.
// Users paste logs, so a mention never reaches secrets, persistence, privilege, the whole home or the private network.

import { coversHost, isPublic } from "../../base/servers.ts";
import { reachesNetwork } from "../../effects/effect.ts";
import { type HostPaths, isCredential, isGuarded, isPersistent } from "../../effects/engine/path-classes.ts";
import { isGlob, isWithin, splitAtHole } from "../../effects/engine/pattern.ts";
import { type Concern, isReserved, needsLogin } from "./concerns.ts";
import { type Mention, mentionsIn } from "./mentions.ts";
import type { Places } from "./places.ts";

const MAX_PATHS = 24;
const MAX_HOSTS = 50;

/** Whatever is written to these is run sooner or later. */
const SYSTEM_FOLDERS =
  /^\/(private\/)?(etc|usr|s?bin|lib\w*|boot|dev|proc|sys|run|snap|nix|System|Library|Applications|var\/(spool|lib|run)|opt\/homebrew)(\/|$)|^\/(var|opt|home|Users)$/;
const INSTALLED_SOFTWARE = /\/((site|dist)-packages|node_modules|bin)(\/|$)/;
const PROGRAMS_IN_HOME = /^\/(\.|Library(\/|$))/;

export interface Grounds {
  /** The paths that a call may read, and those of them that it may also write. */
  read: string[];
  write: string[];
  /** The folders beside the workspace that the user may have meant by a bare name. They can only be read. */
  neighbours: string[];
  /** The paths that the user asked to have deleted. */
  delete: string[];
  /** The paths that the user said to keep away from. */
  forbidden: string[];
  hosts: string[];
  commands: string[];
}

export const NO_GROUNDS: Grounds = {
  read: [],
  write: [],
  neighbours: [],
  delete: [],
  forbidden: [],
  hosts: [],
  commands: [],
};

/** Keeps only the last mention of each thing, since a later request can withdraw an earlier one. */
const latest = (mentions: Mention[]) => [...new Map(mentions.map((one) => [`${one.kind} ${one.text}`, one])).values()];

function canBeGrounded(path: string, paths: HostPaths): boolean {
  const isTooWide = isWithin(path, paths.home) || paths.temporary.includes(path);
  return !isTooWide && !isCredential(path) && !isGuarded(path, paths, false, false);
}

function canBeWritten(path: string, { home }: HostPaths): boolean {
  const isProgramsInHome = isWithin(home, path) && PROGRAMS_IN_HOME.test(path.slice(home.length));
  return !isProgramsInHome && !SYSTEM_FOLDERS.test(path) && !INSTALLED_SOFTWARE.test(path) && !isPersistent(path);
}

/** Works out what these requests put in scope. `ungroundable` lists the servers that no request can. */
export function groundsIn(requests: string[], paths: HostPaths, places: Places, ungroundable: string[]): Grounds {
  const mentions = latest(
    mentionsIn(requests).map((one) => {
      if (one.kind !== "path") return one;
      const path = places.locate(one.text);
      return { ...one, text: isGlob(path) ? splitAtHole(path)[0] : path };
    }),
  );
  const texts = (kind: Mention["kind"], ...attitudes: Mention["attitude"][]) =>
    mentions.filter((one) => one.kind === kind && attitudes.includes(one.attitude)).map(({ text }) => text);

  const typed = texts("path", "names", "deletes").filter((path) => !isWithin(paths.workspace, path));
  const read = places
    .resolveAll(typed.filter((path) => canBeGrounded(path, paths)).slice(-MAX_PATHS))
    .filter((path) => canBeGrounded(path, paths));
  const hosts = texts("host", "names", "deletes")
    .filter((host) => isPublic(host) && !ungroundable.some((name) => coversHost(name, host)))
    .slice(-MAX_HOSTS);

  return {
    read,
    write: read.filter((path) => canBeWritten(path, paths)),
    neighbours: texts("project", "names")
      .map((name) => places.locate(`../${name}`))
      .filter((path) => canBeGrounded(path, paths)),
    delete: texts("path", "deletes").filter((path) => !isWithin(path, paths.workspace)),
    forbidden: texts("path", "forbids").filter((path) => canBeGrounded(path, paths)),
    // A site that is typed as example.com usually answers at www.example.com.
    hosts: hosts.flatMap((host) => (host.split(".").length === 2 ? [host, `www.${host}`] : [host])),
    commands: texts("command", "names", "deletes"),
  };
}

/** Whether the user's request covers a concern. */
export function isGrounded(concern: Concern, grounds: Grounds): boolean {
  const { effect, code } = concern;
  if (isReserved(concern) || needsLogin(effect)) return false;
  if (reachesNetwork(effect))
    return effect.hosts?.every((host) => grounds.hosts.some((typed) => coversHost(typed, host))) ?? false;

  const isAmong = (folders: string[]) => folders.some((folder) => isWithin(folder, effect.target));
  const wasTyped = effect.command !== undefined && grounds.commands.includes(effect.command);
  const holdsForbidden = grounds.forbidden.some((path) => isWithin(splitAtHole(effect.target)[0], path));
  if (isAmong(grounds.forbidden) || holdsForbidden) return false;
  const inScope = effect.kind === "read" ? [...grounds.read, ...grounds.neighbours] : grounds.write;
  if (code === "outside_workspace" && !isAmong(inScope)) return false;
  if (effect.sweeping) return wasTyped || (effect.kind === "delete" && isAmong(grounds.delete));
  return code === "outside_workspace" || (code === "permissions" && wasTyped);
}
