// The installed Skills, as they fit the current config.

import { messageOf, SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { errorsAmong, formatIssue } from "../../../core/input/issues.ts";
import type { CompiledPolicy } from "../../../core/policy/compile.ts";
import { contractFailures, type Exchange } from "../../../core/policy/contracts.ts";
import { compileSkill } from "../../../core/policy/fit.ts";
import { factPath, splitFactPath } from "../../../core/policy/paths.ts";
import { fieldsOf } from "../../../core/policy/predicate.ts";
import type { SkillRules } from "../../../core/policy/schema.ts";
import { digestOfSkill, type InstalledSkill } from "../../../core/policy/skill.ts";
import type { GatewayContext } from "../runtime/context.ts";

export interface LoadedSkill extends InstalledSkill, SkillRules {
  policies: CompiledPolicy[];
  /** With any of these, its actions are blocked. */
  problems: string[];
}

export type SkillRegistry = ReturnType<typeof createSkillRegistry>;

export function createSkillRegistry({ store, log, config }: GatewayContext) {
  let skills: LoadedSkill[] = [];
  let underContract: LoadedSkill[] = [];
  let byAction = new Map<string, { skill: LoadedSkill; policy: CompiledPolicy }>();
  let watched = new Set<string>();
  let factsRead = new Set<string>();

  function adopt(loaded: LoadedSkill[]): void {
    const entries = loaded.flatMap((skill) => skill.policies.map((policy) => ({ skill, policy })));
    const triggers = loaded.flatMap(({ transitions }) =>
      transitions.flatMap(({ on }) => ("fact" in on ? on.fact : [])),
    );
    skills = loaded;
    underContract = loaded.filter(({ contracts }) => contracts.length > 0);
    byAction = new Map(entries.map((entry) => [entry.policy.action, entry]));
    watched = new Set([
      ...entries.flatMap(({ policy }) => policy.deny.flatMap(fieldsOf)),
      ...triggers.map((fact) => factPath(fact, "value")),
    ]);
    const paths = [...watched, ...entries.flatMap(({ policy }) => policy.paths)];
    factsRead = new Set(paths.map((path) => splitFactPath(path).fact));
  }

  const find = (name: string) => skills.find((skill) => skill.name === name);
  const loadAll = (against: Config) => [...store.skills.all().values()].map((skill) => load(skill, against));
  adopt(loadAll(config()));

  return {
    all: () => skills,
    find,
    ownerOf: (action: string) => byAction.get(action)?.skill,
    /** Whether a deny reads this path, or a transition waits for it. */
    isWatched: (path: string) => watched.has(path),
    /** Whether any guard, deny or transition reads this fact. */
    readsFact: (fact: string) => factsRead.has(fact),
    contractFailures: (exchange: Exchange) =>
      underContract.flatMap(({ name, contracts }) => contractFailures(name, contracts, exchange)),
    replace: (name: string, next?: LoadedSkill) =>
      adopt([...skills.filter((skill) => skill.name !== name), ...(next ? [next] : [])]),

    named(name: string): LoadedSkill {
      const skill = find(name);
      if (skill) return skill;
      throw new SkillguardError(
        "not_found",
        unknownNameMessage(
          "Skill",
          name,
          skills.map((other) => other.name),
        ),
      );
    },

    /** The policy for an action, or why its Skill cannot be used. */
    policyFor(action: string): CompiledPolicy | string | undefined {
      const { skill, policy } = byAction.get(action) ?? {};
      const problem = skill?.problems[0];
      return problem ? `the Skill ${skill?.name} does not fit the config: ${problem}` : policy;
    },

    /** Throws if the config would break a Skill that works now. One that is already broken must not hold up a revocation. */
    vet(next: Config): void {
      const broken = loadAll(next).filter(
        ({ name, problems }) => problems.length > 0 && find(name)?.problems.length === 0,
      );
      const lines = broken.flatMap(({ name, problems }) => [`this config would break the Skill ${name}:`, ...problems]);
      if (lines.length > 0) throw new SkillguardError("invalid", lines.join("\n"));
    },

    reload(): void {
      adopt(loadAll(config()));
      for (const { name, problems } of skills) {
        if (problems.length === 0) continue;
        log.error({ event: "skill_broken", name }, `the Skill ${name} is blocked: ${problems.join("; ")}`);
      }
    },
  };
}

function load(skill: InstalledSkill, config: Config): LoadedSkill {
  try {
    const fitted = compileSkill(skill, config);
    const altered = digestOfSkill(skill) === skill.digest ? [] : ["the stored copy does not match its digest"];
    return { ...skill, ...fitted, problems: [...altered, ...errorsAmong(fitted.problems).map(formatIssue)] };
  } catch (error) {
    const nothing = { policies: [], states: [], transitions: [], contracts: [], permissions: {} };
    return { ...skill, ...nothing, problems: [messageOf(error)] };
  }
}
