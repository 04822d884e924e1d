// Works out the narrowest `permissions` under which a Skill's ordinary effects pass review.
import { splitHost } from "../../base/servers.ts";
import { EFFECT_KINDS, type Effect, type EffectKind, reachesNetwork } from "../../effects/effect.ts";
import { isUrl, isWithin } from "../../effects/engine/pattern.ts";
import { isHeldBySandbox } from "../../review/asking/concerns.ts";
import type { Permissions } from "../../review/permissions.ts";
import { HOME } from "./analysis.ts";

const MAX_TARGETS = 12;
/** A document names one of these where the user will name a real server. */
const STAND_IN = /(^|\.)example\.(com|org|net)$/;

/** What the Skill does that no command of its shows. */
export interface Unseen {
  /** It has the agent make or change files, which the agent does with the host's own tools. */
  writes: boolean;
  /** Its work is on the network, so a program that is not understood may need any server. */
  isOnline: boolean;
}

/** Returns the entry of a cap that covers an effect, or `true` if no entry can be known beforehand. */
function entryFor(effect: Effect): string | true {
  const { target, zone, hosts: [host] = [] } = effect;
  if (reachesNetwork(effect)) return host && isUrl(target) && !STAND_IN.test(host) ? splitHost(host).name : true;
  if (effect.kind !== "write" && effect.kind !== "delete") return true;
  if (zone === "workspace") return ".";
  if (zone === "temporary") return isWithin("/tmp", target) ? "/tmp" : "/var/tmp";
  const folder = /^(\/[\w.-]+){1,2}(?=\/|$)/.exec(target.replace(HOME, ""))?.[0];
  // A cap has no `~`, and the user's home is not known here.
  return folder && zone ? `${isWithin(HOME, target) ? "/*" : ""}${folder}` : true;
}

export function capFor(effects: Effect[], { writes, isOnline }: Unseen): Permissions {
  // The files that the user will name are not known, so reading is never narrowed.
  const entries = new Map<EffectKind, Set<string | true>>([["read", new Set([true])]]);
  const grant = (kind: EffectKind, entry: string | true) => entries.set(kind, new Set(entries.get(kind)).add(entry));

  if (writes) grant("write", ".");
  for (const effect of effects.filter((one) => one.zone !== "guarded" && !one.writtenIn && !isHeldBySandbox(one))) {
    if (effect.kind !== "not_understood") grant(effect.kind, entryFor(effect));
    else {
      // The sandbox holds such a program to the cap, so the cap must leave it room to work.
      grant("run", true);
      for (const folder of [".", "/tmp"]) grant("write", folder);
      if (effect.meaning === "unknown_deletion") grant("delete", ".");
      if (isOnline) grant("fetch", true);
    }
  }
  return Object.fromEntries(
    EFFECT_KINDS.flatMap((kind) => {
      const targets = [...(entries.get(kind) ?? [])];
      return targets.length === 0
        ? []
        : [[kind, targets.includes(true) || targets.length > MAX_TARGETS || targets.sort()]];
    }),
  );
}
