// Picks out the effects of a call that need someone's consent.

import { isLoopback } from "../../base/servers.ts";
import type { Effect, Part } from "../../effects/effect.ts";
import type { HostPaths } from "../../effects/engine/path-classes.ts";
import { isWithin } from "../../effects/engine/pattern.ts";
import { RESERVED } from "../reserved.ts";
import { uncontained } from "../rules.ts";
import type { ReasonCode } from "../verdict.ts";

export interface Concern {
  code: ReasonCode;
  effect: Effect;
  part: Part;
  /** The agent asked for this by name, so only the user can answer. */
  isRequested?: boolean;
}

/** Whether a concern is one that neither the request nor a model can cover. */
export const isReserved = ({ code }: Pick<Concern, "code">) => RESERVED.some((reserved) => reserved === code);

export const isNetwork = ({ kind }: Effect) => kind === "fetch" || kind === "send" || kind === "remote_write";

/** Whether the effect needs one of the user's logins, as `git push` and `gh` do. */
export const needsLogin = ({ kind, gitRemote, needs }: Effect) =>
  Boolean(needs?.read?.length || needs?.env?.length) ||
  (gitRemote !== undefined && (kind !== "fetch" || !/^(https?|git):/.test(gitRemote)));

/** Whether a part changes the file that one of its effects names. */
export const isChangedBy = ({ effects }: Part, path: string) =>
  effects.some(({ kind, target }) => target === path && (kind === "write" || kind === "delete"));

/** Whether the sandbox leaves nothing of the effect to consent to. Its loopback is its own, and not the machine's. */
export const isHeldBySandbox = (effect: Effect) =>
  effect.harmlessIfConfined === true || (isNetwork(effect) && effect.hosts?.every(isLoopback) === true);

/** Whether a path is one of the user's own files, although their home happens to lie in a temporary folder. */
const isInHome = (path: string, { home, temporary }: HostPaths) =>
  isWithin(home, path) && !temporary.some((folder) => isWithin(home, folder) && isWithin(folder, path));

function concernIfConfined(effect: Effect, paths: HostPaths, registries: boolean): ReasonCode | undefined {
  const { kind, zone, target, fromRegistry } = effect;
  if (kind === "read" || kind === "not_understood" || isHeldBySandbox(effect)) return undefined;
  if (fromRegistry && registries) return undefined;
  return zone === "temporary" && isInHome(target, paths) ? "outside_workspace" : uncontained(effect);
}

/** Lists a call's concerns. `registries` is whether a confined call may download packages. */
export function concernsIn(parts: Part[], paths: HostPaths, registries: boolean): Concern[] {
  return parts.flatMap((part) =>
    part.effects.flatMap((effect) => {
      const code = paths.confined ? concernIfConfined(effect, paths, registries) : uncontained(effect);
      return code ? { code, effect, part } : [];
    }),
  );
}
