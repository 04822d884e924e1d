// Says which concerns an owner's standing rules, `review.allow`, cover.

import { coversHost } from "../../base/servers.ts";
import type { StandingRules } from "../../config/review.ts";
import { type Effect, reachesNetwork } from "../../effects/effect.ts";
import { isCredential, isPersistent, zoneOf } from "../../effects/engine/path-classes.ts";
import { couldBe, isWithin } from "../../effects/engine/pattern.ts";
import type { Facts } from "../facts.ts";
import { type Concern, commandsRunningCode, isChangedBy, isReserved, needsLogin, pathOf } from "./concerns.ts";
import type { Places } from "./places.ts";

const HARMLESS_REDIRECTS = /\s\d?>\s?(&\d|\/dev\/null)(?=\s|$)/g;

/** The commands that need no rule of their own in a call that rules must wholly name, if they touch no file. */
const PLAIN_COMPANIONS = ["cd", "echo", "grep", "head", "tail", "wc"];

/** The rules, with their paths made absolute. `variables` are the entries of `read` that start with `$`. */
export type ResolvedRules = StandingRules & { variables: string[] };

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
export const isDownload = (effect: Effect) =>
  (effect.kind === "fetch" || effect.writtenIn !== undefined) && !needsLogin(effect);

/** Whether a `fetch`, `read` or `write` rule covers a concern. These rules open the sandbox for every call. */
export function isCoveredByPlace(concern: Concern, rules: ResolvedRules): boolean {
  const { code, effect, part } = concern;
  const isListed = (host: string) => rules.fetch.some((rule) => coversHost(rule, host));
  if (reachesNetwork(effect)) return isDownload(effect) && (effect.hosts?.every(isListed) ?? false);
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
function isNamedByRule(command: string, run: string[]): boolean {
  const words = `${command.replace(/\s+/g, " ")} `;
  return run.some((rule) => {
    // People who know Claude Code's rules write `npm run *` or `npm run:*`.
    const prefix = `${rule.replace(/\s+/g, " ").replace(/[ :]\*$/, "")} `;
    return (
      words.startsWith(prefix) && !/[<>`]|\$\(/.test(words.slice(prefix.length - 1).replace(HARMLESS_REDIRECTS, ""))
    );
  });
}

/**
 * Whether `run` rules account for all of a call. A command with no effect, such as `export` or `env`, could still steer
 * the others or print their secrets, so the rest of the call's text is checked too.
 */
function isWhollyNamed({ analysis, shell }: Facts, run: string[]): boolean {
  const withEffects = analysis.parts.flatMap(({ effects }) => effects.map(({ command = "" }) => command));
  if (!withEffects.every((command) => isNamedByRule(command, run))) return false;
  const longestFirst = [...new Set(withEffects)].sort((a, b) => b.length - a.length);
  const rest = longestFirst.reduce((line, command) => line.replaceAll(command, "\n"), shell?.command ?? "");
  return rest
    .replace(HARMLESS_REDIRECTS, "")
    .split(/[;&|\n]/)
    .every((command) => command.trim() === "" || isNamedByRule(command.trim(), [...run, ...PLAIN_COMPANIONS]));
}

/** Whether a yes to a concern puts a secret where every command of the call can read it. */
const opensSecret = ({ code, effect: { needs } }: Concern) =>
  code === "credentials" || Boolean(needs?.read?.length || needs?.env?.length);

/** Whether the `run` rules cover a concern. Such a rule is a standing yes, and widens the sandbox as a yes does. */
export function isCoveredByRun(concern: Concern, run: string[], facts: Facts): boolean {
  const { call, analysis, paths } = facts;
  if (concern.isRequested || concern.code === "evidence_too_large") return false;
  if (analysis.action !== "command") return !isReserved(concern) && run.some((rule) => couldBe(rule, call.tool));

  const { command = "" } = concern.effect;
  if (!isNamedByRule(command, run)) return false;
  const opensToAll = concern.effect.needsMachine || (paths.confined && opensSecret(concern));
  if (opensToAll && facts.shell && !isWhollyNamed(facts, run)) return false;
  // A rule for `npm test` must not hand a secret to whatever the agent has since put in that script.
  const runsAgentsCode = [...analysis.inspected.keys()].some((path) => zoneOf(path, paths) !== "library");
  if (runsAgentsCode && (isReserved(concern) || needsLogin(concern.effect) || concern.effect.needsMachine))
    return false;
  // Any other code in the call would share what the rule opens.
  return commandsRunningCode(facts).every((other) => isNamedByRule(other, run));
}
