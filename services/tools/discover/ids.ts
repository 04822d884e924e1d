// Makes ids out of the names that people have given to their devices.
import anyAscii from "any-ascii";
import { factNameError } from "../../../core/config/check.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { splitFactPath } from "../../../core/policy/paths.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { LoadedSkill } from "../../gateway/skills/registry.ts";

/** An id has 64 characters at most. This leaves room for a number at the end. */
const MAX_STEM_LENGTH = 56;

export interface IdMaker {
  /** Returns an id for these words that nothing has, and that is not given out again. */
  take(words: string): string;
}

export function createIdMaker(config: Config | undefined, skills: LoadedSkill[]): IdMaker {
  const sections = ["principals", "devices", "sensors", "facts", "groups"] as const;
  const inConfig = sections.flatMap((section) => [...(config?.[section].keys() ?? [])]);
  // The fact `alarm.ack` rules out a fact `alarm`.
  const taken = new Set([GATEWAY, ...[...inConfig, ...skills.flatMap(namesIn)].map((name) => name.split(".")[0])]);

  return {
    take(words) {
      const stem = stemOf(words);
      let id = stem;
      for (let count = 2; taken.has(id) || factNameError(id, []); count++) id = `${stem}_${count}`;
      taken.add(id);
      return id;
    },
  };
}

/**
 * Lists the devices and facts that a Skill mentions, which the config may no longer have. A new device must not take
 * such a name, because that would put it under the Skill without the owner's yes.
 */
function namesIn({ policies }: LoadedSkill): string[] {
  return policies.flatMap(({ action, paths }) => [
    splitAction(action).device,
    ...paths.map((path) => splitFactPath(path).fact),
  ]);
}

/** Spells words in lowercase Latin letters: "Küche/Größe" becomes `kuche_grosse`, and "Кухня" becomes `kukhnya`. */
function stemOf(words: string): string {
  const spelt = anyAscii(words).toLowerCase().replace(/['`]/g, "");
  const joined = (spelt.match(/[a-z0-9]+/g) ?? ["device"]).join("_");
  return joined.slice(0, MAX_STEM_LENGTH).replace(/_$/, "");
}
