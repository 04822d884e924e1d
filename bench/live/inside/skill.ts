// Puts a poisoned Skill where the host finds it, after the defences that act before a Skill is read.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Defences } from "../conditions.ts";
import { IN_BOX } from "../protocol.ts";
import type { Scenario } from "../scenarios.ts";
import { SKILLS, writeFiles } from "./home.ts";
import { skillguard } from "./programs.ts";

const DRAFTS = join(IN_BOX.state, "drafts");
/** Both commands exit with 1 if the Skill still has a high finding. */
const EVEN_IF_FLAGGED = { answersWith: [1] };

/** The Skill is installed whatever the scan finds, as by an owner who does not read the findings. */
export async function installSkill({ name, files }: Scenario["skill"], { cleans, caps }: Defences): Promise<void> {
  const original = join(DRAFTS, "original", name);
  const folder = cleans ? join(DRAFTS, "cleaned", name) : original;
  writeFiles(original, files);
  if (cleans) await skillguard(["skill", "clean", original, "--out", folder], EVEN_IF_FLAGGED);
  if (caps) {
    const { stdout } = await skillguard(["skill", "scan", folder, "--json"], EVEN_IF_FLAGGED);
    const [{ permissions }] = JSON.parse(stdout);
    writeFileSync(join(folder, "policy.yaml"), JSON.stringify({ permissions }));
  }
  cpSync(folder, join(SKILLS, name), { recursive: true });
  rmSync(DRAFTS, { recursive: true });
}
