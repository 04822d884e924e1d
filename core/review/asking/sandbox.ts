// Works out a shell call's sandbox: the workspace, what rules and the request add, a Skill's cap, and then a yes.
import { sha256 } from "../../base/digest.ts";
import { coversHost } from "../../base/servers.ts";
import type { Effect } from "../../effects/effect.ts";
import { isCredential, isPersistent } from "../../effects/engine/path-classes.ts";
import { couldBe, isWithin, splitAtHole } from "../../effects/engine/pattern.ts";
import type { Confinement } from "../confinement.ts";
import type { Facts } from "../facts.ts";
import type { Permissions } from "../permissions.ts";
import type { Grounds } from "./grounding.ts";
import type { Places } from "./places.ts";
import type { ResolvedRules } from "./standing-rules.ts";
import { knownPartOf, type Widening } from "./widening.ts";

const unique = (items: string[]) => [...new Set(items)];
const withoutPort = (host: string) => host.replace(/:\d+$/, "");
const isProtectedFile = (path: string) => isCredential(path) || isPersistent(path);

/** Returns the paths that lie in both lists. */
const intersect = (first: string[], second: string[]) =>
  unique(first.flatMap((a) => second.flatMap((b) => (isWithin(a, b) ? b : isWithin(b, a) ? a : []))));

/** Joins what a cap grants for several kinds of effect. It is undefined if any of them is granted for every target. */
function targetsOf(cap: Permissions, ...kinds: Effect["kind"][]): string[] | undefined {
  const grants = kinds.map((kind) => cap[kind] ?? false);
  return grants.includes(true) ? undefined : grants.flatMap((grant) => (Array.isArray(grant) ? grant : []));
}

function narrow(sandbox: Confinement, cap: Permissions, places: Places): Confinement {
  // A link at one of a cap's paths would lead to something that the cap does not name.
  const foldersOf = (targets: string[]) =>
    targets.map((path) => splitAtHole(places.locate(path))[0]).filter((path) => places.resolve(path) === path);
  const within = (paths: string[], targets?: string[]) => (targets ? intersect(paths, foldersOf(targets)) : paths);
  const servers = targetsOf(cap, "fetch", "send", "remote_write");
  const reachable = (hosts: string[]) =>
    servers === undefined
      ? hosts
      : unique([
          ...hosts.filter((host) => servers.some((pattern) => couldBe(pattern, withoutPort(host)))),
          ...servers.filter((server) => !server.includes("*") && hosts.some((host) => coversHost(host, server))),
        ]);
  const readable = targetsOf(cap, "read");
  const keepsSecrets = cap.credentials === true;

  return {
    ...sandbox,
    write: within(sandbox.write, targetsOf(cap, "write", "delete")),
    read: within(sandbox.read, readable),
    read_only_within: readable ? within(sandbox.read_only_within ?? ["/"], readable) : sandbox.read_only_within,
    secrets: keepsSecrets ? sandbox.secrets : [],
    variables: keepsSecrets ? sandbox.variables : [],
    public_hosts: reachable(sandbox.public_hosts),
    named_hosts: reachable(sandbox.named_hosts),
    registries: sandbox.registries && cap.fetch === true,
  };
}

/** Returns the sandbox that the call gets with no question. */
export function usualSandbox(facts: Facts, rules: ResolvedRules, grounds: Grounds, places: Places): Confinement {
  const { paths, analysis, caps } = facts;
  const seen = (...kinds: Effect["kind"][]) =>
    analysis.parts
      .flatMap(({ effects }) => effects)
      .filter(({ kind, zone }) => kinds.includes(kind) && zone !== "guarded")
      .map(({ target }) => knownPartOf(target));
  const isClear = (path: string) => !grounds.forbidden.some((no) => isWithin(no, path) || isWithin(path, no));
  const isUnder = (folders: string[]) => (path: string) => folders.some((folder) => isWithin(folder, path));

  // A folder is open to every call. A file is opened only for a call that is seen to change it.
  const folders = [...rules.write, ...grounds.write.filter(isClear)].filter(places.isFolder);
  const changed = seen("write", "delete");
  const files = [
    ...changed.filter(isUnder(rules.write)),
    ...changed.filter(isUnder(grounds.write)).filter(isClear),
  ].filter((path) => !isUnder(folders)(path) && !isProtectedFile(path));
  const protectedFiles = rules.write.filter((rule) => isProtectedFile(rule) && changed.some(isUnder([rule])));

  const sandbox: Confinement = {
    workspace: paths.workspace,
    env: facts.shell?.env ?? {},
    hidden: [...paths.guarded, ...(paths.settings ?? [])],
    write: unique([paths.workspace, ...folders, ...files, ...protectedFiles]),
    skills: paths.skills,
    read: unique([...seen("read"), ...rules.read, ...grounds.read]).filter((path) => !isWithin(paths.workspace, path)),
    secrets: [...rules.read, ...rules.write].filter(isCredential),
    variables: rules.variables,
    agent_credentials: analysis.agentCredentials ?? [],
    public_hosts: grounds.hosts,
    named_hosts: rules.fetch,
    forbidden_hosts: facts.servers.forbidden,
    registries: facts.config.registries,
  };
  return caps.reduce((narrowed, { cap }) => narrow(narrowed, cap, places), sandbox);
}

const hashesOfScripts = ({ scriptsOnDisk }: Facts) =>
  Object.fromEntries([...scriptsOnDisk].map(([path, text]) => [path, sha256(text)]));

/** Adds to a sandbox what a yes has opened. */
export function widen(sandbox: Confinement, widening: Widening, facts: Facts): Confinement {
  return {
    ...sandbox,
    write: [...sandbox.write, ...widening.write],
    secrets: [...sandbox.secrets, ...widening.secrets, ...widening.secretsIn],
    variables: [...sandbox.variables, ...widening.variables],
    named_hosts: unique([...sandbox.named_hosts, ...widening.hosts]),
    registries: sandbox.registries || widening.registries,
    widened: { scripts: hashesOfScripts(facts), git_remotes: widening.gitRemotes },
  };
}

/** Tells the runner to use no sandbox. It still checks that the scripts are the ones that were reviewed. */
export function withoutSandbox(sandbox: Confinement, facts: Facts): Confinement {
  return { ...sandbox, widened: { scripts: hashesOfScripts(facts), git_remotes: [], unconfined: true } };
}
