// Reads the installed Skills from the store, and so needs no running gateway.
import { existsSync } from "node:fs";
import type { InstalledSkill } from "../../core/policy/skill.ts";
import type { Home } from "../home/layout.ts";
import { openStore } from "../store/index.ts";

export function installedSkills(home: Home): InstalledSkill[] {
  if (!existsSync(home.store)) return [];
  const store = openStore(home.store, { readonly: true });
  try {
    return [...store.skills.all().values()];
  } finally {
    store.close();
  }
}
