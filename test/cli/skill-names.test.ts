import { join } from "node:path";
import { expect, test } from "vitest";
import { readSkill } from "../../services/home/skill-folder.ts";
import { commandsOn } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";

function skillNamed(name) {
  const policy = { action: "on(lamp)", lease: "required" };
  return join(folder({ "My Skill/SKILL.md": `---\nname: ${name}\n---\n`, "My Skill/policy.json": policy }), "My Skill");
}

test.each([
  ["Porch Light", "porch-light"],
  ["home:porch", "home-porch"],
  ["home: porch", "home-porch"],
  ['"@acme/Café light (v2.1)"', "acme-cafe-light-v2-1"],
  ["@acme/porch", "acme-porch"],
  ["already--fits_", "already--fits_"],
  ['""', "my-skill"],
  ["", "my-skill"],
])("a Skill whose SKILL.md says name: %s is called %s", (declared, name) => {
  expect(readSkill(skillNamed(declared)).name).toBe(name);
});

test("a name that cannot be made to fit is refused with the name and what to do", async () => {
  const run = commandsOn((await startHome({}, { skills: [] })).paths.dir);
  const dir = skillNamed("门锁 v2");
  const [declared, given, fitting] = await Promise.all([
    run("skill", "add", dir, "--yes"),
    run("skill", "add", dir, "--yes", "--name", "Porch Light"),
    run("skill", "add", dir, "--yes", "--name", "porch"),
  ]);
  expect(declared).toMatchObject({ code: 2, json: { error: { message: expect.stringMatching(/"门锁 v2".*--name/) } } });
  expect(given.json.error.message).toMatch(/"Porch Light".*--name/);
  expect(fitting.json).toMatchObject({ name: "porch", installed: true });
});
