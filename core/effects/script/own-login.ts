// A script that looks for its own login is not reaching for the user's secrets.
import { isLoopback } from "../../base/servers.ts";
import { type Effect, reachesNetwork } from "../effect.ts";
import { isCredential } from "../engine/path-classes.ts";
import { baseName, parentOf } from "../engine/pattern.ts";
import type { Source } from "../engine/process.ts";
import { moduleSet } from "./call-handlers.ts";

/** These standard modules are in no table, and have no use for a login. */
export const NO_CLIENT = moduleSet(`
  ctypes getpass marshal multiprocessing pickle pty pwd resource runpy select signal site ssl webbrowser
  cluster module v8 vm worker_threads`);

/** The names under which a program keeps its own login. Inside a store such as `~/.aws`, they are the user's. */
const isOwnLoginFile = (path: string) =>
  /^(\.env(\.local)?|(\w+[-_])?tokens?\.(json|pickle)|credentials\.json|client_secret.*\.json)$/.test(baseName(path)) &&
  !isCredential(`${parentOf(path)}/_`);

/**
 * Marks as harmless a script's look for its own login, in a variable or a file. The sandbox hides both. If the script
 * is seen to reach a server, they stay in the question, because a yes would be of no use without them.
 */
export function excuseOwnLogin(effects: Effect[], { path, text }: Source): void {
  if (
    effects.some(
      (one) => reachesNetwork(one) && !one.harmlessIfConfined && !one.fromRegistry && !one.hosts?.every(isLoopback),
    )
  )
    return;
  const files = effects
    .filter(({ kind, target }) => (kind === "credentials" || target.endsWith(".pickle")) && isOwnLoginFile(target))
    .map(({ target }) => target);
  for (const effect of effects) {
    const isLogin = files.some((file) => [file, parentOf(file)].includes(effect.target)) && effect.kind !== "delete";
    // Inline code that names a secret is the agent's own request for it.
    if (path === undefined && text.includes(effect.variable ?? baseName(effect.target))) continue;
    if ((isLogin && !effect.sweeping) || (effect.variable ?? "*") !== "*") effect.harmlessIfConfined = true;
  }
}
