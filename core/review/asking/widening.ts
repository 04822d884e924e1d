// What a yes adds to the sandbox of one call.
import { formatList } from "../../base/text.ts";
import { reachesNetwork } from "../../effects/effect.ts";
import { isWithin, parentOf, splitAtHole } from "../../effects/engine/pattern.ts";
import { type Concern, isChangedBy } from "./concerns.ts";

interface Lists {
  hosts: string[];
  gitRemotes: string[];
  secrets: string[];
  /** Folders in which every secret is opened, because the call names its secret with a pattern. */
  secretsIn: string[];
  variables: string[];
  write: string[];
}

export interface Widening extends Lists {
  /** The call may download from package registries, although the config says no. */
  registries: boolean;
}

/** What one concern needs. `ordinaryWrite` is a path that any writable folder above it opens too. */
type Needs = Partial<Lists & { ordinaryWrite: string[] }>;

/** An effect's target shows its holes in words. A path with a hole stands for the folder above the hole. */
export const knownPartOf = (target: string) => splitAtHole(target.replace(/<name>|<unknown>/g, "*"))[0];

/** Leaves out each path that lies in another of the paths. */
function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  const isInAnother = (path: string): boolean =>
    parentOf(path) !== path && (all.has(parentOf(path)) || isInAnother(parentOf(path)));
  return paths.filter((path) => !isInAnother(path));
}

function needsOf({ code, effect, part, isRequested }: Concern): Needs {
  const { kind, target, hosts, gitRemote, variable, needs } = effect;
  // Code that is only written now needs nothing until it is run, and that is another call.
  if (effect.writtenIn !== undefined) return {};
  const own = { secrets: needs?.read, variables: needs?.env, write: needs?.write };
  if (reachesNetwork(effect)) return { ...own, hosts, gitRemotes: gitRemote === undefined ? [] : [gitRemote] };
  if (variable !== undefined) return { variables: [variable] };
  if (!target.startsWith("/") || code === "permissions" || code === "privilege") return own;

  const path = [knownPartOf(target)];
  if (kind === "credentials") {
    const write = isChangedBy(part, target) ? path : [];
    return path.includes(target) ? { secrets: path, write } : { secretsIn: path, write };
  }
  if (kind === "read") return own;
  if (kind === "persistence" || isRequested) return { write: path };
  // A confined call's temporary folder is its own, so emptying it needs nothing from the machine's.
  return effect.zone === "temporary" && code === "sweeping" ? {} : { ...own, ordinaryWrite: path };
}

/** Returns what a yes to these concerns opens, beyond the paths that are `writable` already. */
export function wideningFor(concerns: Concern[], writable: string[]): Widening {
  const needs = concerns.map(needsOf);
  const all = (key: keyof Needs) => [...new Set(needs.flatMap((need) => need[key] ?? []))];
  const ordinary = outermost(all("ordinaryWrite")).filter((path) => !writable.some((open) => isWithin(open, path)));
  return {
    hosts: all("hosts"),
    gitRemotes: all("gitRemotes"),
    secrets: all("secrets"),
    secretsIn: all("secretsIn"),
    variables: all("variables"),
    write: [...new Set([...ordinary, ...all("write")])].filter((path) => !writable.includes(path)),
    registries: concerns.some(({ effect }) => effect.fromRegistry),
  };
}

function thingsByVerb(widening: Widening): [string, string[]][] {
  const { hosts, gitRemotes, secrets, secretsIn, variables, write, registries } = widening;
  const named = variables.map((name) => (name === "*" ? "every secret in the environment" : `$${name}`));
  return [
    ["reach", [...hosts, ...(registries ? ["the package registries"] : [])]],
    ["use your git login for", gitRemotes],
    ["read", [...secrets.filter((path) => !write.includes(path)), ...named]],
    ["read every secret in", secretsIn],
    ["change", write],
  ];
}

export const sizeOf = (widening: Widening) => thingsByVerb(widening).flatMap(([, things]) => things).length;

/** Lists what a widening opens, in phrases that can follow "It may". */
export const describeWidening = (widening: Widening) =>
  thingsByVerb(widening).flatMap(([verb, things]) => (things.length > 0 ? `${verb} ${formatList(things, "and")}` : []));
