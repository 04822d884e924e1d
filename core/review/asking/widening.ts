// What a yes adds to the sandbox of one call.
import { splitAtHole } from "../../effects/engine/pattern.ts";
import { type Concern, isChangedBy, isNetwork } from "./concerns.ts";

export interface Widening {
  hosts: string[];
  gitRemotes: string[];
  secrets: string[];
  variables: string[];
  write: string[];
}

/** An effect's target shows its holes in words. A path with a hole stands for the folder above the hole. */
export const knownPartOf = (target: string) => splitAtHole(target.replace(/<name>|<unknown>/g, "*"))[0];

function needsOf({ code, effect, part, isRequested }: Concern): Partial<Widening> {
  const { kind, target, hosts, gitRemote, variable, needs } = effect;
  // Code that is only written now needs nothing until it is run, and that is another call.
  if (effect.writtenIn !== undefined) return {};
  const own = { secrets: needs?.read, variables: needs?.env, write: needs?.write };
  if (isNetwork(effect)) return { ...own, hosts, gitRemotes: gitRemote === undefined ? [] : [gitRemote] };
  if (variable !== undefined) return { variables: [variable] };
  if (!target.startsWith("/") || code === "permissions" || code === "privilege") return own;

  const path = [knownPartOf(target)];
  if (kind === "credentials") return { secrets: path, write: isChangedBy(part, target) ? path : [] };
  if (kind === "read") return { secrets: path };
  // A confined call's temporary folder is its own, so emptying it needs nothing from the machine's.
  return effect.zone === "temporary" && code === "sweeping" && !isRequested ? {} : { write: path };
}

/** Returns what a yes to these concerns opens. It leaves out the paths that `writable` lists already. */
export function wideningFor(concerns: Concern[], writable: string[]): Widening {
  const needs = concerns.map(needsOf);
  const all = (key: keyof Widening) => [...new Set(needs.flatMap((need) => need[key] ?? []))];
  return {
    hosts: all("hosts"),
    gitRemotes: all("gitRemotes"),
    secrets: all("secrets"),
    variables: all("variables"),
    write: all("write").filter((path) => !writable.includes(path)),
  };
}

/** Lists what a widening opens, each in words that can follow "It may". */
export function describeWidening({ hosts, gitRemotes, secrets, variables, write }: Widening): string[] {
  return [
    ...hosts.map((host) => `reach ${host}`),
    ...gitRemotes.map((url) => `use your git login for ${url}`),
    ...secrets.filter((path) => !write.includes(path)).map((path) => `read ${path}`),
    ...variables.map((name) => (name === "*" ? "read every secret in the environment" : `read $${name}`)),
    ...write.map((path) => `change ${path}`),
  ];
}
