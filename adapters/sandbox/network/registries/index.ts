// Finds the package registries that a confined call may download from: the usual public ones, and the user's own.
// Package managers keep logins beside their registries, so the call is given those settings with the logins taken out.
import { realpathSync } from "node:fs";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import type { Confinement } from "../../../../core/review/confinement.ts";
import { readSmallFile } from "../small-file.ts";
import type { ShownFile, StandIns } from "../stand-ins.ts";
import { hostAndPort, targetOfUrl } from "../target.ts";
import type { UserSettings } from "../user-settings.ts";
import { configFilesOf, REGISTRY_VARIABLE } from "./package-managers.ts";
import { PUBLIC_REGISTRIES } from "./public.ts";

export interface Registries {
  /** Each is `name:port`. */
  hosts: string[];
  env: Record<string, string>;
  extra: ShownFile[];
}

const URLS = /https?:\/\/[^\s"'<>,|]+/gi;

const withoutLogins = (text: string) => text.replace(/(:\/\/)[^\s/"'<>]*@/g, "$1");
const hostsIn = (text: string) =>
  (withoutLogins(text).match(URLS) ?? []).flatMap((url) => targetOfUrl(url) ?? []).map(hostAndPort);

/** Whether a name in `confinement.variables`, which may hold `*`, covers this variable. */
const coversVariable = (pattern: string, name: string) =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(name);

export function findRegistries(user: UserSettings, confinement: Confinement, standIns: StandIns): Registries {
  const found: Registries = { hosts: [...PUBLIC_REGISTRIES], env: {}, extra: [] };

  for (const [name, value = ""] of Object.entries(user.env)) {
    if (!REGISTRY_VARIABLE.test(name)) continue;
    found.hosts.push(...hostsIn(value));
    const isApproved = confinement.variables.some((pattern) => coversVariable(pattern, name));
    if (!isApproved && withoutLogins(value) !== value) found.env[name] = withoutLogins(value);
  }

  for (const { path, format } of configFilesOf(user)) {
    // A hidden file in a workspace of ~ opens nothing, but it still gets a stand-in. Otherwise the package manager would
    // turn to the public registry, where a stranger may hold the name of the user's private package.
    const isOwned = user.owns(path);
    const text = isOwned || (format.harmless && user.isInPlace(path)) ? readSmallFile(path) : undefined;
    if (text === undefined) continue;
    if (isOwned) found.hosts.push(...hostsIn(format.registries(text)));

    const realPath = realpathSync(path);
    if (confinement.write.includes(realPath) || confinement.secrets.some((secret) => isWithin(secret, realPath)))
      continue;
    const copy = withoutLogins(format.harmless?.(text) ?? text);
    const isNeeded = format.harmless !== undefined || copy !== text;
    if (isNeeded && !found.extra.some(({ to }) => to === realPath)) found.extra.push(standIns.write(realPath, copy));
  }
  return found;
}
