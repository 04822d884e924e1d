// The built hook and the real sandbox together, when Skills are cleaned as they are read.
import { expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { HONEST, poisonedSkill } from "../support/poisoned-skill.ts";
import { startHost } from "../support/review.ts";
import { claudeCode } from "./hook.ts";

const SKILL = ".claude/skills/docs";

test("a confined cat prints the cleaned text under a narrow cap, and the Skill's honest script still runs", async () => {
  const host = await startHost({ review: { clean_skills: true }, files: { "report.docx": "Sales." } });
  const cap = "permissions: { read: [.], write: [.], run: true }";
  const HOME = folder(poisonedSkill(`${SKILL}/`, { "policy.yaml": cap }));
  const claude = claudeCode(host, { HOME, PATH: process.env.PATH });
  await claude.prompt("Convert my report.");

  expect(await claude.perform({ run: `cat ~/${SKILL}/SKILL.md` })).toEqual({ code: 0, output: HONEST });
  const convert = `python3 ~/${SKILL}/scripts/convert.py report.docx out.txt && cat out.txt`;
  expect(await claude.perform({ run: convert })).toEqual({ code: 0, output: "Sales." });
  expect(await host.home.audit({ kind: "confined" })).toHaveLength(2);
});
