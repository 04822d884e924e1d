// An owner's standing rules, `review.allow`: which concerns they cover, and which rule would cover another.

import { coversHost } from "../../base/servers.ts";
import type { StandingRules } from "../../config/review.ts";
import type { Effect } from "../../effects/effect.ts";
import { type HostPaths, isCredential, isPersistent } from "../../effects/engine/path-classes.ts";
import { couldBe, isWithin } from "../../effects/engine/pattern.ts";
import { type Concern, isChangedBy, isNetwork, isReserved, needsLogin } from "./concerns.ts";
import type { Places } from "./places.ts";
import { knownPartOf } from "./widening.ts";

const LONGEST_OFFERED_COMMAND = 80;
const HARMLESS_REDIRECTS = /\s\d?>\s?(&\d|\/dev\/null)(?=\s|$)/g;

/** The rules, with their paths made absolute. `variables` are the entries of `read` that start with `$`. */
export type ResolvedRules = StandingRules & { variables: string[] };

/** What a `run` rule is compared with. */
export interface Subject {
  /** The tool's name, for a call that is not a shell command. */
  tool?: string;
  /** The call runs a script that the agent may have edited, so its name says little about what it does. */
  runsAgentsCode: boolean;
}

export function resolveRules(rules: StandingRules, places: Places): ResolvedRules {
  const resolved = (paths: string[]) => places.resolveAll(paths.map((path) => places.locate(path)));
  return {
    ...rules,
    read: resolved(rules.read.filter((path) => !path.startsWith("$"))),
    write: resolved(rules.write),
    variables: rules.read.filter((path) => path.startsWith("$")).map((name) => name.slice(1)),
  };
}

/** Whether the concern is one that a `fetch` rule is for: a download with no login, or code that names a server. */
const isDownload = (effect: Effect) =>
  (effect.kind === "fetch" || effect.writtenIn !== undefined) && !needsLogin(effect);

/** The path that a concern is about, if it is about one. */
const pathOf = ({ effect }: Concern) =>
  effect.target.startsWith("/") && !isNetwork(effect) && effect.kind !== "not_understood" ? effect.target : undefined;

/** Whether a `fetch`, `read` or `write` rule covers a concern. These rules open the sandbox for every call. */
export function isCoveredByPlace(concern: Concern, rules: ResolvedRules): boolean {
  const { code, effect, part } = concern;
  const isListed = (host: string) => rules.fetch.some((rule) => coversHost(rule, host));
  if (isNetwork(effect)) return isDownload(effect) && (effect.hosts?.every(isListed) ?? false);
  if (effect.variable !== undefined) return rules.variables.includes(effect.variable);

  const path = pathOf(concern);
  if (path === undefined || effect.sweeping) return false;
  const covering = (isChangedBy(part, path) ? rules.write : [...rules.read, ...rules.write]).filter((rule) =>
    isWithin(rule, path),
  );
  // A rule for a project's folder does not open the secrets in it. Such a file needs a rule that names it.
  if (code === "credentials") return covering.some(isCredential);
  if (code === "persistence") return covering.some(isPersistent);
  return code === "outside_workspace" && covering.length > 0;
}

/** Whether a `run` rule names this command. What follows the rule's words may not redirect or run anything. */
export function isNamedByRule(command: string | undefined, { run }: StandingRules): boolean {
  const words = `${command?.replace(/\s+/g, " ")} `;
  return run.some((rule) => {
    const prefix = `${rule.replace(/\s+/g, " ")} `;
    return (
      words.startsWith(prefix) && !/[<>`]|\$\(/.test(words.slice(prefix.length - 1).replace(HARMLESS_REDIRECTS, ""))
    );
  });
}

/** A rule for `npm test` must not hand a secret to whatever the agent has since put in that script. */
const canRunRuleCover = (concern: Concern, { runsAgentsCode }: Subject) =>
  !concern.isRequested && !(runsAgentsCode && (isReserved(concern) || needsLogin(concern.effect)));

/** Whether a `run` rule covers a concern. Such a rule is a standing yes, and widens the sandbox as a yes does. */
export function isCoveredByRun(concern: Concern, rules: StandingRules, subject: Subject): boolean {
  const { tool } = subject;
  if (tool !== undefined) return !isReserved(concern) && rules.run.some((rule) => couldBe(rule, tool));
  return canRunRuleCover(concern, subject) && isNamedByRule(concern.effect.command, rules);
}

type Offer = [key: keyof StandingRules, entries: string[]];

function ruleFor(concern: Concern, subject: Subject, { home, workspace }: HostPaths): Offer | undefined {
  const { code, effect, part } = concern;
  if (isNetwork(effect) && isDownload(effect) && effect.hosts) return ["fetch", effect.hosts];
  if (effect.variable !== undefined && !effect.variable.includes("*")) return ["read", [`$${effect.variable}`]];

  const path = pathOf(concern);
  if (path !== undefined && !effect.sweeping && code !== "permissions" && code !== "privilege") {
    const known = knownPartOf(path);
    const inHome = isWithin(home, known) ? `~${known.slice(home.length)}` : known;
    const shown = known.startsWith(`${workspace}/`) ? known.slice(workspace.length + 1) : inHome;
    return [isChangedBy(part, path) ? "write" : "read", [shown]];
  }
  if (subject.tool !== undefined) return isReserved(concern) ? undefined : ["run", [subject.tool]];
  const { command } = effect;
  if (command === undefined || !canRunRuleCover(concern, subject)) return undefined;
  const isShort = command.length <= LONGEST_OFFERED_COMMAND && !command.includes("\n");
  const prefix = isShort ? command : command.split(/\s+/, 2).join(" ");
  return isNamedByRule(command, { fetch: [], read: [], write: [], run: [prefix] }) ? ["run", [prefix]] : undefined;
}

/** Returns the rules that would cover all of these concerns, as one line of YAML. There are none for some concerns. */
export function rulesFor(concerns: Concern[], subject: Subject, paths: HostPaths): string | undefined {
  const offered = new Map<string, string[]>();
  for (const concern of concerns) {
    const [key, entries = []] = ruleFor(concern, subject, paths) ?? [];
    if (!key) return undefined;
    offered.set(key, [...new Set([...(offered.get(key) ?? []), ...entries])]);
  }
  const lists = [...offered].map(
    ([key, entries]) => `${key}: [${entries.map((one) => JSON.stringify(one)).join(", ")}]`,
  );
  return `{ ${lists.join(", ")} }`;
}
