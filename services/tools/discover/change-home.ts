// Adds to a home's config and installs Skills in it, whether its gateway is running or not.
import { mkdirSync } from "node:fs";
import { findRollback } from "../../../core/audit/rollback.ts";
import { codeOf, messageOf, SkillguardError } from "../../../core/base/errors.ts";
import type { JsonObject } from "../../../core/base/json.ts";
import type { Config } from "../../../core/config/resolve.ts";
import type { SkillPackage } from "../../../core/policy/skill.ts";
import { loadSkill } from "../../gateway/skills/registry.ts";
import { readConfig } from "../../home/config.ts";
import { type ConfigEdit, planConfigEdit } from "../../home/config-edit.ts";
import { checkWritable } from "../../home/files.ts";
import { type Home, homeAt } from "../../home/layout.ts";
import { markedPosition } from "../../home/marks.ts";
import { checkNotMoving } from "../../home/move-record.ts";
import { lockHome, openStore } from "../../store/index.ts";
import { type Connection, connectAs, type Identity } from "../connection.ts";
import { installInStore } from "../install-in-store.ts";
import { installedSkills } from "../installed-skills.ts";

export interface HomeChanger {
  isRunning: boolean;
  /** Merges sections into the config, and puts the result in force if the gateway is running. */
  addToConfig(additions: JsonObject): Promise<void>;
  install(skill: SkillPackage): Promise<void>;
  close(): Promise<void>;
}

/** Opens a home for an owner to change. A home that is stopped cannot be started until this is closed. */
export async function openToChange(identity: Identity): Promise<HomeChanger> {
  const home = homeAt(identity.home);
  const config = readConfig(home);
  checkWritable([home.data, home.store]);
  mkdirSync(home.data, { recursive: true, mode: 0o700 });
  const unlock = lockHome(home.lock);
  const changer = unlock ? stoppedHome(home, identity, config, unlock) : await runningHome(home, identity);
  try {
    if (unlock) checkNotMoving(home);
    if (changer.isOwner) return changer;
    throw new SkillguardError("forbidden", "only an owner may use --write. Leave out --as and --credential");
  } catch (error) {
    await changer.close();
    throw error;
  }
}

async function runningHome(home: Home, identity: Identity): Promise<HomeChanger & { isOwner: boolean }> {
  const client = await connectAs(identity);
  return {
    isRunning: true,
    isOwner: (await client.call("hello")).role === "owner",
    async addToConfig(additions) {
      const edit = planEdit(home, additions);
      edit.write();
      await reloadOrUndo(client, edit, home);
    },
    install: async (skill) => void (await client.call("skill.add", { ...skill, confirm: true })),
    close: client.close,
  };
}

async function reloadOrUndo(client: Connection, edit: ConfigEdit, home: Home): Promise<void> {
  try {
    await client.call("reload");
  } catch (cause) {
    // Only a refusal shows that the gateway has kept the old config.
    const isRefusal = codeOf(cause) === "invalid";
    if (isRefusal) edit.undo();
    const outcome = isRefusal
      ? `${home.config} was left as it is. Mend that, and run this again`
      : `${home.config} was written. To apply it, run: skillguard reload`;
    const message = `the gateway did not reload: ${messageOf(cause)}\n${outcome}`;
    throw new SkillguardError(isRefusal ? "invalid" : "unavailable", message, { cause });
  }
}

function stoppedHome(
  home: Home,
  { as, credential }: Identity,
  { owners }: Config,
  unlock: () => void,
): HomeChanger & { isOwner: boolean } {
  const actor = as ?? owners[0] ?? "";
  return {
    isRunning: false,
    isOwner: credential === undefined && owners.includes(actor),
    addToConfig: async (additions) => planEdit(home, additions).write(),
    async install(skill) {
      const store = openStore(home.store);
      try {
        // The next start looks at the end of the store to learn of a restore, so nothing may be written after it.
        const [lastRow] = store.audit.list({ limit: 1 });
        if (lastRow?.kind === "restored" || findRollback(store.position(), markedPosition(home))) {
          const advice = "Start it with skillguard up, and run this again to install the Skills";
          throw new SkillguardError("invalid", `this home has not been started since it was restored. ${advice}`);
        }
        installInStore(skill, readConfig(home), store, actor);
      } finally {
        store.close();
      }
    },
    close: async () => unlock(),
  };
}

/** Plans an edit of the config, and throws if the result would break a Skill that works now. */
function planEdit(home: Home, additions: JsonObject): ConfigEdit {
  const edit = planConfigEdit(home, additions);
  for (const skill of installedSkills(home)) {
    const [problem] = loadSkill(skill, edit.after).problems;
    if (!problem || loadSkill(skill, edit.before).problems.length > 0) continue;
    const message = `${home.config} was left as it is, because the additions would break the Skill ${skill.name}: ${problem}`;
    throw new SkillguardError("invalid", `${message}\nChange or remove that Skill, and run this again`);
  }
  return edit;
}
