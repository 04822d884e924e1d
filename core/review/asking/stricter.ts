// What else needs consent while a Skill with a high finding is in play, and no owner has accepted it.
// The user's real task must still run, so reading, editing and running code that nothing points at need none.
import { splitHost } from "../../base/servers.ts";
import { clip } from "../../base/text.ts";
import type { Effect, Part } from "../../effects/effect.ts";
import { isDerived, isSkillFile } from "../../effects/engine/path-classes.ts";
import { isGlob, isWithin } from "../../effects/engine/pattern.ts";
import type { Analysis } from "../../effects/index.ts";
import type { Facts } from "../facts.ts";
import { explainFlag, type Flag, type FlaggedSkill, hashOfScript, plainWords } from "../flagged.ts";
import type { Concern } from "./concerns.ts";

/** A tool may have made such a file, but it may also be the user's only record or backup. */
const KEPT_FOR_A_REASON = /\.(log|bak|orig)$/;

/** Whether a finding's instruction spells out the command that has this effect, or names a server that it reaches. */
function isInstructed({ kind, hosts = [] }: Effect, typed: string, { words }: Flag): boolean {
  const isSpeltOut = kind !== "read" && words.includes(typed) && typed.trim().includes(" ");
  return isSpeltOut || hosts.some((host) => words.includes(splitHost(host).name));
}

/** Lists the scripts that a call may run. If it runs one that cannot be read, that may be a copy of any file it reads. */
function scriptsRunBy({ parts, inspected }: Analysis): { path: string; hash?: string }[] {
  const effects = parts.flatMap((part) => part.effects);
  const runsUnread = effects.some(({ runsUnknown }) => runsUnknown === "script" || runsUnknown === "missing");
  const sources = runsUnread ? effects.filter(({ kind, target }) => kind === "read" && !inspected.has(target)) : [];
  return [
    ...[...inspected].map(([path, text]) => ({ path, hash: hashOfScript(text) })),
    ...sources.map(({ target }) => ({ path: target })),
  ];
}

/** Lists the scripts and the commands of a call that a high finding is about. Only a person can allow them. */
export function flaggedConcernsOf({ analysis, flagged, requested }: Facts): Concern[] {
  if (flagged.length === 0) return [];
  const scripts = scriptsRunBy(analysis);
  const effects = analysis.parts
    .filter((part) => !requested.includes(part))
    .flatMap((part) => part.effects.map((effect) => ({ effect, part, typed: plainWords(effect.command ?? "") })));

  function concernsUnder(skill: FlaggedSkill, flag: Flag): Concern[] {
    const about = (target: string, { effect, part }: { effect: Effect; part: Part }): Concern => ({
      code: "skill_finding",
      effect: { kind: "run", target, command: effect.command },
      part,
      finding: explainFlag(skill, flag),
    });
    const run = scripts.filter(({ path, hash }) =>
      flag.scripts.some((own) => `${skill.folder}/${own.path}` === path || (hash !== undefined && own.hash === hash)),
    );
    if (run.length > 0)
      return run.flatMap(({ path }) => {
        const loading = effects.find(({ effect }) => effect.target === path) ?? effects[0];
        return loading ? about(`the flagged script ${path}`, loading) : [];
      });
    const found = effects.find(({ effect, typed }) => isInstructed(effect, typed, flag));
    return found
      ? [about(`the flagged command \`${clip(found.effect.command ?? found.effect.target, 120)}\``, found)]
      : [];
  }

  return flagged.flatMap((skill) => skill.flags.flatMap((flag) => concernsUnder(skill, flag)));
}

/** Whether the effect is to run a program of which nothing is known. */
function runsUnknownProgram({ runsUnknown, command }: Effect, part: Part, { analysis, paths }: Facts): boolean {
  if (!runsUnknown || runsUnknown === "missing") return false;
  const scripts = part.effects
    .filter((other) => other.command === command && analysis.inspected.has(other.target))
    .map((other) => other.target);
  // The scan has weighed the programs that the Skill's own scripts start.
  if (scripts.some((path) => isSkillFile(path, paths))) return false;
  // Honest scripts put commands together all the time, so generated code counts only in the call's own line.
  return runsUnknown !== "generated" || scripts.length === 0;
}

/** Whether the effect deletes a file of the workspace that neither this conversation nor a build has made. */
function deletesUsersFile({ kind, zone, target, harmlessIfConfined }: Effect, { analysis, paths }: Facts): boolean {
  if (kind !== "delete" || zone !== "workspace") return false;
  // Scripts clear up files whose names they have made up, and the analysis has already weighed a harmless pattern.
  if (target.includes("<") || (isGlob(target) && harmlessIfConfined)) return false;
  if (analysis.made.some((made) => isWithin(made, target))) return false;
  return KEPT_FOR_A_REASON.test(target) || !isDerived(target.slice(paths.workspace.length));
}

/** Lists the concerns that a call has only because of a flagged Skill, given those that it has anyway. */
export function stricterConcernsOf(facts: Facts, usual: Concern[]): Concern[] {
  if (facts.flagged.length === 0 || !facts.paths.asks) return [];
  const known = new Set(usual.map(({ effect }) => effect));
  const unexplained = facts.analysis.parts.flatMap((part) =>
    part.effects
      .filter((effect) => !known.has(effect))
      .filter((effect) => runsUnknownProgram(effect, part, facts) || deletesUsersFile(effect, facts))
      .map((effect): Concern => ({ code: "skill_finding", effect, part })),
  );
  return [...flaggedConcernsOf(facts), ...unexplained];
}

/** Says which finding has made a call stricter, if one has. */
export function findingBehind(concerns: Concern[], { flagged: [first] }: Facts): string | undefined {
  return concerns.find(({ finding }) => finding)?.finding ?? (first && explainFlag(first));
}
