// A Skill's cap: the effects that its policy file permits to calls that are made while the Skill is in play.
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { readPath } from "../base/json.ts";
import { EFFECT_KINDS, type Effect, type EffectKind } from "../effects/effect.ts";
import { absolute, couldBe, isUrl } from "../effects/engine/pattern.ts";
import { parseSource } from "../input/document.ts";
import { POLICY_FILES } from "./limits.ts";
import type { SkillSnapshot } from "./snapshot.ts";

const Kind = z.enum(EFFECT_KINDS);

/**
 * The effects that a Skill may have. Each kind is permitted for any target, or for a list of targets. A kind that is
 * not named is denied.
 */
export const Permissions = z.union(
  [
    z.array(Kind).transform((kinds) => Object.fromEntries(kinds.map((kind) => [kind, true]))),
    z.partialRecord(Kind, z.union([z.boolean(), z.array(z.string())])),
  ],
  {
    error: `must be a list of effects, or give each true or a list of targets. The effects are ${EFFECT_KINDS.join(", ")}`,
  },
);

export type Permissions = Partial<Record<EffectKind, boolean | string[]>>;

/** Returns the cap in a policy file, if there is one. A file that cannot be read permits nothing. */
function permissionsIn(text: string, file: string): Permissions | undefined {
  try {
    const { value } = parseSource(text, file);
    const key = Object.keys(Object(value)).find((name) => distance(name.toLowerCase(), "permissions") <= 2);
    // A misspelt key must not read as no cap.
    return key === undefined ? undefined : Permissions.parse(readPath(value, ["permissions"]));
  } catch {
    return {};
  }
}

/** Returns the cap in a Skill's policy file, if there is one. */
export function permissionsOf({ files, policy_unread }: SkillSnapshot): Permissions | undefined {
  if (policy_unread) return {};
  const policy = files.find(({ path }) => POLICY_FILES.some((name) => name === path));
  return policy && permissionsIn(policy.text, policy.path);
}

/**
 * Whether a cap permits an effect. A listed target is a path from the workspace, which covers everything under it, or
 * a server's name, or a program. Each may hold `*`.
 */
export function permits(permissions: Permissions, { kind, target, zone }: Effect, workspace: string): boolean {
  const granted = permissions[kind] ?? false;
  if (typeof granted === "boolean") return granted;
  const isPath = zone !== undefined;
  const subject = !isPath && isUrl(target) && URL.canParse(target) ? new URL(target).hostname : target;
  const patterns = isPath
    ? granted.map((path) => absolute(workspace, path)).flatMap((path) => [path, `${path}/*`])
    : granted;
  return patterns.some((pattern) => couldBe(pattern, subject));
}
