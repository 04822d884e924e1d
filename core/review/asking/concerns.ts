// Picks out the effects of a call that need someone's consent.

import { isLoopback } from "../../base/servers.ts";
import { type Effect, type Part, reachesNetwork } from "../../effects/effect.ts";
import type { HostPaths } from "../../effects/engine/path-classes.ts";
import { isWithin } from "../../effects/engine/pattern.ts";
import type { Facts } from "../facts.ts";
import { RESERVED } from "../reserved.ts";
import { uncontained } from "../rules.ts";
import type { ReasonCode } from "../verdict.ts";

export interface Concern {
  code: ReasonCode;
  effect: Effect;
  part: Part;
  /** The agent asked for this by name, so only the user can answer. */
  isRequested?: boolean;
  /** A Skill's high finding is about this very effect, so only the user can answer. The text names the finding. */
  finding?: string;
}

/** Whether a concern is one that neither the request nor a model can cover. */
export const isReserved = ({ code }: Pick<Concern, "code">) => RESERVED.some((reserved) => reserved === code);

/** Whether the effect needs one of the user's logins, as `git push` and `gh` do. */
export const needsLogin = ({ kind, gitRemote, needs }: Effect) =>
  Boolean(needs?.read?.length || needs?.env?.length) ||
  (gitRemote !== undefined && (kind !== "fetch" || !/^(https?|git):/.test(gitRemote)));

/** Whether a part changes the file that one of its effects names. */
export const isChangedBy = ({ effects }: Part, path: string) =>
  effects.some(({ kind, target }) => target === path && (kind === "write" || kind === "delete"));

/** Returns the path that a concern is about, if it is about one. */
export const pathOf = ({ effect }: Concern) =>
  effect.target.startsWith("/") && !reachesNetwork(effect) && effect.kind !== "not_understood"
    ? effect.target
    : undefined;

/** Lists the commands of a call that run a script, or a program that is not understood. */
export function commandsRunningCode({ analysis }: Facts): string[] {
  const running = analysis.parts.flatMap(({ text, effects }) =>
    effects.filter(({ kind }) => kind === "run" || kind === "not_understood").map(({ command }) => command ?? text),
  );
  return [...new Set(running)];
}

/** Whether the sandbox leaves nothing of the effect to consent to. Its loopback is its own, and not the machine's. */
export const isHeldBySandbox = (effect: Effect) =>
  effect.harmlessIfConfined === true ||
  (reachesNetwork(effect) &&
    effect.gitRemote === undefined &&
    !needsLogin(effect) &&
    effect.hosts?.every(isLoopback) === true);

/** Whether a path is one of the user's own files, although their home happens to lie in a temporary folder. */
const isInHome = (path: string, { home, temporary }: HostPaths) =>
  isWithin(home, path) && !temporary.some((folder) => isWithin(home, folder) && isWithin(folder, path));

function concernIfConfined(effect: Effect, paths: HostPaths, registries: boolean): ReasonCode | undefined {
  const { kind, zone, target, fromRegistry } = effect;
  if (kind === "read" || kind === "not_understood" || isHeldBySandbox(effect)) return undefined;
  if (fromRegistry) return registries ? undefined : "network";
  // A yes could open nothing for a server that has no name yet. The sandbox's filter judges the name when it comes.
  if (kind === "fetch" && effect.hosts === undefined && !needsLogin(effect)) return undefined;
  return zone === "temporary" && isInHome(target, paths) ? "outside_workspace" : uncontained(effect);
}

/** Lists a call's concerns: those that it asks for by name, and then those that it is seen to have. */
export function concernsOf({ analysis, requested, exceeded, paths, config }: Facts): Concern[] {
  const own = analysis.parts.filter((part) => !requested.includes(part));
  const seen = own.flatMap((part) =>
    part.effects.flatMap((effect) => {
      const code = paths.confined ? concernIfConfined(effect, paths, config.registries) : uncontained(effect);
      return code ? { code, effect, part } : [];
    }),
  );
  const asked = lastEffectsOf(requested).map(
    (last): Concern => ({ ...last, code: uncontained(last.effect) ?? "confined", isRequested: true }),
  );
  // A call could be padded so that the analysis never reaches what matters. Its last effect then stands for the rest.
  const unread = lastEffectsOf(exceeded ? own.slice(-1) : []).map(
    (last): Concern => ({ ...last, code: "evidence_too_large" }),
  );
  return [...asked, ...seen, ...unread];
}

const lastEffectsOf = (parts: Part[]) =>
  parts.flatMap((part) => part.effects.slice(-1).map((effect) => ({ effect, part })));
