// The settings that only the user can have made. Whatever the agent could have written must open nothing.
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { isWithin } from "../../../core/effects/engine/pattern.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import { MAX_LINKS } from "../../hosts/shared/files.ts";
import { stateFolder } from "../../hosts/shared/state-folder.ts";

export type Environment = Record<string, string | undefined>;

export interface UserSettings {
  home: string;
  /** The environment, without what the call set for itself. Its PATH has no folder that the agent can write. */
  env: Environment;
  /** Whether a path exists, and the agent can change neither it nor any link on the way to it. */
  owns(path: string): boolean;
  /** Whether a path is an existing one in the home, and no link leads from it to another place. */
  isInPlace(path: string): boolean;
}

/** Returns every path that the system visits on its way to this one. It throws if the way is broken. */
function wayTo(path: string): string[] {
  const visited: string[] = [];
  const ahead = path.split("/");
  let [folder, links] = ["/", 0];
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = join(folder, name);
    visited.push(next);
    if (!lstatSync(next).isSymbolicLink()) folder = next;
    else if (++links > MAX_LINKS) throw new Error(`${path} has a loop of links`);
    else {
      const target = readlinkSync(next);
      if (isAbsolute(target)) folder = "/";
      ahead.unshift(...target.split("/"));
    }
  }
  return visited;
}

export function userSettings(confinement: Confinement, given: Environment): UserSettings {
  // The workspace counts even under a cap, because an earlier call could write it. The state folder has the /tmp of
  // every conversation.
  const writable = [confinement.workspace, ...confinement.write, stateFolder()];

  function owns(path: string): boolean {
    try {
      return isAbsolute(path) && !wayTo(path).some((step) => writable.some((folder) => isWithin(folder, step)));
    } catch {
      return false;
    }
  }

  const env = Object.fromEntries(Object.entries(given).filter(([name, value]) => confinement.env[name] !== value));
  // An empty PATH would mean the working folder.
  const PATH = env.PATH?.split(delimiter).filter(owns).join(delimiter) || "/usr/bin:/bin";
  const home = env.HOME || homedir();
  const isInPlace = (path: string) =>
    isWithin(home, path) && existsSync(path) && realpathSync(path) === join(realpathSync(home), relative(home, path));
  return { home, env: { ...env, PATH }, owns, isInPlace };
}
