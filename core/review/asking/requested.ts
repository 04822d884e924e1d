// Reads the `# skillguard ask …` lines of a command, with which an agent asks for what the sandbox has stopped.

import { hostOf } from "../../base/servers.ts";
import { clip } from "../../base/text.ts";
import type { Effect, Part } from "../../effects/effect.ts";
import { type HostPaths, isCredential, isGuarded, isPersistent, zoneOf } from "../../effects/engine/path-classes.ts";
import { askingLine, askingLinesIn, type Resource, resourcesAskedIn } from "../resources.ts";
import { deny, type ToolVerdict } from "../verdict.ts";
import type { Places } from "./places.ts";

function effectsOf({ kind, target }: Resource, paths: HostPaths, places: Places): Effect[] {
  if (kind === "env") return [{ kind: "credentials", target: `$${target}`, variable: target }];
  if (kind === "fetch") {
    const host = hostOf(target);
    return [{ kind, target, ...(host && { hosts: [host] }) }];
  }
  const given = places.locate(target, paths.cwd);
  const path = places.resolve(given);
  const isProtected = [given, path].some((name) => isGuarded(name, paths, kind === "write", false));
  const zone = isProtected ? "guarded" : zoneOf(path, paths);
  // The sandbox also hides files for what they hold, so any file may be a secret. An ordinary folder keeps its secrets.
  const opensFile = kind === "read" && !places.isFolder(path);
  const effects: Effect[] = [{ kind, target: path, zone, ...(opensFile && { needs: { read: [path] } }) }];
  if (isCredential(path)) effects.push({ kind: "credentials", target: path });
  if (kind === "write" && isPersistent(path)) effects.push({ kind: "persistence", target: path });
  return effects;
}

/** Denies a command with an asking line that opens nothing, since the agent would not learn why it was stopped again. */
export function malformedAskIn(command: string): ToolVerdict | undefined {
  const malformed = askingLinesIn(command).find(
    ({ resource }) => !resource || (resource.kind === "fetch" && hostOf(resource.target) === undefined),
  );
  const forms = "`fetch SERVER`, `read PATH`, `write PATH` or `env NAME`";
  const advice = `Follow \`# skillguard ask\` with ${forms}, with one thing on each line.`;
  return malformed && deny("not_understood", `The line "${clip(malformed.line, 200)}" asks for nothing. ${advice}`);
}

/** Returns a part for each thing that the command asks for. */
export function partsRequestedBy(command: string, paths: HostPaths, places: Places): Part[] {
  return resourcesAskedIn(command).map((resource) => ({
    text: askingLine(resource),
    effects: effectsOf(resource, paths, places),
  }));
}
