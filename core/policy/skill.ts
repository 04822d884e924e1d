import { z } from "zod";
import type { AuditEvent } from "../audit/events.ts";
import { digestOf } from "../base/digest.ts";
import type { Instant } from "../base/time.ts";
import { Id } from "../protocol/names.ts";
import type { CompiledPolicy } from "./compile.ts";

export { POLICY_FILES } from "../review/limits.ts";

/** What an owner hands over to install a Skill. The store keeps the package unchanged, pinned by its digest. */
export const SkillPackage = z.strictObject({
  name: Id,
  /** The text of SKILL.md. */
  instructions: z.string().default(""),
  /** The name of the policy file, for messages. */
  policy_file: z.string().max(1024).default("policy.yaml"),
  /** The text of the policy file. */
  policy: z.string(),
  /** This home's names for the devices, facts and principals that the policy mentions. */
  bind: z
    .record(
      z.string(),
      z.string().regex(/^[a-z0-9][a-z0-9_.-]{0,127}$/, "must be the name of a device, fact or principal"),
    )
    .default({}),
});

export type SkillPackage = z.infer<typeof SkillPackage>;

/** An owner's word that they have read a Skill's high findings, and trust the files that have this digest. */
export const Acceptance = z.strictObject({
  digest: z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 digest"),
  /** The findings that the owner was shown, for the audit trail. */
  findings: z.array(z.string().max(500)).max(50),
});

export type Acceptance = z.infer<typeof Acceptance>;

export interface InstalledSkill extends SkillPackage {
  accepted?: Acceptance;
  digest: string;
  installed_by: string;
  installed_at: Instant;
}

export function digestOfSkill({ instructions, policy, bind }: SkillPackage): string {
  return digestOf({ instructions, policy, bind });
}

/** Builds the stored record of a newly installed Skill, and the audit row that goes with it. */
export function pinSkill(
  offered: SkillPackage & { accepted?: Acceptance },
  policies: CompiledPolicy[],
  actor: string,
  at: Instant,
) {
  const digest = digestOfSkill(offered);
  const skill: InstalledSkill = { ...offered, digest, installed_by: actor, installed_at: at };
  const digests = Object.fromEntries(policies.map(({ action, digest }) => [action, digest]));
  const { name, policy, bind, accepted } = offered;
  const event: AuditEvent = { kind: "skill_added", actor, name, digest, policies: digests, policy, bind, accepted };
  return { skill, event };
}
