import type { Config } from "../../core/config/resolve.ts";
import { errorsAmong, FileError } from "../../core/input/issues.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { pinSkill, type SkillPackage } from "../../core/policy/skill.ts";
import type { Store } from "../../core/ports/store.ts";

/** Installs one of Skillguard's own Skills while no gateway runs. The caller must hold the lock of the home. */
export function installInStore(offered: SkillPackage, config: Config, store: Store, actor: string): void {
  const { policies, problems } = compileSkill(offered, config);
  if (errorsAmong(problems).length > 0) throw new FileError(problems);
  const { skill, event } = pinSkill(offered, policies, actor, Date.now() / 1000);
  store.transaction("synced", () => {
    store.skills.put(skill.name, skill);
    store.audit.append(event, skill.installed_at);
  });
}
