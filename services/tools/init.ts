import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SkillguardError } from "../../core/base/errors.ts";
import { loadConfig } from "../../core/config/load.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { pinSkill } from "../../core/policy/skill.ts";
import type { Store } from "../../core/ports/store.ts";
import { GATEWAY } from "../../core/protocol/names.ts";
import { acquireHome } from "../app/home-lock.ts";
import { EXAMPLE_CONFIG } from "../home/example-config.ts";
import type { Home } from "../home/layout.ts";
import { readSkill } from "../home/skill-folder.ts";
import { openStore } from "../store/index.ts";
import { SCHEMAS, SHIPPED_SKILLS } from "../system/installation.ts";

/** Every shipped Skill but `parcel`, which is for the same door as `lock`. */
const STARTER_SKILLS = ["lock", "relay", "garage", "siren", "thermostat"];

/**
 * Writes the example home, and returns the names of the Skills that it installed. The config is written last, so that
 * an interrupted `init` can be run again.
 */
export function initHome(home: Home): string[] {
  if (existsSync(home.config))
    throw new SkillguardError("invalid", `${home.config} already exists, and was left as it is`);
  mkdirSync(home.dir, { recursive: true, mode: 0o700 });

  const release = acquireHome(home);
  try {
    const store = openStore(home.store);
    try {
      if (store.verifiers.all().size > 0) {
        throw new SkillguardError(
          "invalid",
          `${home.data} holds the data of a home. Restore its skillguard.yaml, or choose another folder`,
        );
      }
      // Any marks here are those of a home that has been deleted.
      rmSync(home.marks, { recursive: true, force: true });
      cpSync(SHIPPED_SKILLS, home.skills, { recursive: true, force: false });
      cpSync(SCHEMAS, join(home.dir, "schemas"), { recursive: true });
      for (const name of STARTER_SKILLS) installStarter(name, home, store);
    } finally {
      store.close();
    }
    writeFileSync(home.config, EXAMPLE_CONFIG, { flag: "wx" });
    return STARTER_SKILLS;
  } finally {
    release();
  }
}

/** Installs a shipped Skill in the store, which is all that the gateway reads. The copy in the home is there to be edited. */
function installStarter(name: string, home: Home, store: Store): void {
  const shipped = join(SHIPPED_SKILLS, name);
  const offered = { ...readSkill(shipped), policy_file: join(home.skills, name, "policy.yaml") };
  const { policies } = compileSkill(offered, loadConfig(EXAMPLE_CONFIG, home.config));
  const { skill, event } = pinSkill(offered, policies, GATEWAY, Date.now() / 1000);
  store.transaction("synced", () => {
    store.skills.put(name, skill);
    store.audit.append(event, skill.installed_at);
  });
}
