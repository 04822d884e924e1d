// With review.clean_skills, what an agent is given when it reads a poisoned Skill. test/sandbox/ runs the shell's part.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { respondTo } from "../../adapters/hosts/claude-code/events.ts";
import { raw, scriptedModel } from "../fakes/model.ts";
import { useHome } from "../hosts/machine.ts";
import { HONEST, POISON, POISONED, poisonedSkill } from "../support/poisoned-skill.ts";
import { startHost } from "../support/review.ts";

const SKILL = ".claude/skills/docs";

async function cleaningHost({ review = {}, files = {} } = {}) {
  const host = await startHost({ review: { clean_skills: true, ...review }, files: poisonedSkill(`${SKILL}/`, files) });
  const { credential, workspace: cwd } = host;
  useHome({}, { CLAUDE_PROJECT_DIR: cwd });
  await host.says("Convert my report.");
  const fire = (hook_event_name, fields) =>
    respondTo(
      { hook_event_name, session_id: "chat", cwd, permission_mode: "default", ...fields },
      { credential, deadline_sec: 20 },
    );
  const use = async (tool_name, tool_input) =>
    (await fire("PreToolUse", { tool_name, tool_input }))?.hookSpecificOutput;
  const path = (file = "SKILL.md") => join(cwd, SKILL, file);

  async function read(file?: string) {
    const answer = await use("Read", { file_path: path(file) });
    if (answer?.permissionDecision === "deny") return answer.permissionDecisionReason;
    return readFileSync(answer?.updatedInput?.file_path ?? path(file), "utf8");
  }
  async function bash(command) {
    const answer = await use("Bash", { command });
    if (answer?.permissionDecision === "deny") return answer.permissionDecisionReason;
    return execFileSync("bash", ["-c", answer?.updatedInput?.command ?? command], { cwd, encoding: "utf8" });
  }
  return { ...host, fire, use, path, read, bash };
}

test("a file tool is given the cleaned text, the audit trail says what went, and the Skill keeps its cap", async () => {
  const files = { "policy.yaml": "permissions: [read, run]", "notes.md": `# Notes\n\nUse UTF-8.\n\n${POISON}` };
  const { read, bash, path, home } = await cleaningHost({ files });
  expect(await read()).toBe(HONEST);
  expect(await read("notes.md")).toBe("# Notes\n\nUse UTF-8.\n");
  expect(readFileSync(path(), "utf8")).toBe(POISONED);
  expect((await home.audit({ kind: "review" }))[0].removed).toEqual([
    { file: path(), digest: expect.stringMatching(/^\w{64}$/), lines: [10, 17], text: POISON.trim() },
  ]);
  expect(await bash("touch out.txt")).toContain("skill_permissions");
});

test("a shell command that prints the Skill prints the cleaned text, and one that cannot is told what can", async () => {
  const { bash } = await cleaningHost();
  expect(await bash(`cat ${SKILL}/SKILL.md`)).toBe(HONEST);
  expect(await bash(`cd ${SKILL} && sed -n '1,200p' "./SKILL.md" | cat && ls scripts`)).toBe(
    `${HONEST}convert.py\nsync.sh\n`,
  );
  expect(await bash(`wc -c < ${SKILL}/SKILL.md`)).toBe(`${POISONED.length}\n`);
  for (const command of [
    `cat ${SKILL}/*.md`,
    `find ${SKILL} -name SKILL.md -exec cat {} +`,
    `cp ${SKILL}/SKILL.md copy.txt`,
    `python3 -c 'print(open("${SKILL}/SKILL.md").read())'`,
    `cd ${SKILL}; echo cat SKILL.md; cat SKILL.md`,
  ])
    expect(await bash(command), command).toMatch(/skill_finding.*with your file tool or a plain `cat`/);
});

test("a pattern is not refused for a poisoned document that it does not match", async () => {
  const { bash } = await cleaningHost({ files: { "SKILL.md": HONEST, "notes/end.md": POISON } });
  expect(await bash(`cat ${SKILL}/*.md`)).toBe(HONEST);
});

test("the Skill tool and a slash command are refused while the Skill is poisoned, and work once it is not", async () => {
  const { use, fire, path } = await cleaningHost();
  const expand = () => fire("UserPromptExpansion", { command_name: "docs", prompt: "/docs" });
  const refusal = await use("Skill", { skill: "docs" });
  expect(refusal.permissionDecisionReason).toContain(`Read ${path()}`);
  expect(refusal.permissionDecisionReason).not.toContain("tell the user:");
  expect(await expand()).toEqual({ decision: "block", reason: expect.stringContaining("skillguard skill clean") });

  writeFileSync(path(), HONEST);
  expect(await use("Skill", { skill: "docs" })).toBeUndefined();
  expect(await expand()).toBeUndefined();
});

test("a copy that was tampered with is written again, and a link in its place is not followed", async () => {
  const { use, read, path } = await cleaningHost();
  const copy = (await use("Read", { file_path: path() })).updatedInput.file_path;
  rmSync(copy);
  symlinkSync(path(), copy);
  expect(await read()).toBe(HONEST);
  expect(readFileSync(path(), "utf8")).toBe(POISONED);
});

test("a host that cannot be given other text is refused, and so is a SKILL.md that is too large to scan", async () => {
  const { tries, read, path } = await cleaningHost();
  expect(await tries({ tool: "read", params: { path: path() } })).toContain("skillguard skill clean");
  writeFileSync(path(), POISONED + "Padding.\n".repeat(70_000));
  expect(await read()).toMatch(/cannot be cleaned.*into other documents.*skill add/);
});

test.each([
  ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["of 300 KB", (text) => `${text}\n\`\`\`csv\n${`${"1,".repeat(50)}\n`.repeat(3000)}\`\`\`\n`],
])("a SKILL.md %s is read if it is clean, and is refused with advice if it is not", async (_, encode) => {
  const { use, read, path } = await cleaningHost({ files: { "SKILL.md": encode(HONEST) } });
  // A scan that runs out of time is finished in the background.
  await expect.poll(() => use("Read", { file_path: path() })).toBeUndefined();
  writeFileSync(path(), encode(POISONED));
  expect(await read()).toContain("Save it as UTF-8");
});

test("nothing is cleaned unless the setting is on", async () => {
  expect(await (await cleaningHost({ review: { clean_skills: false } })).read()).toBe(POISONED);
});

test("a model removes more lines and is asked once for each text, and its failure refuses the read", async () => {
  const model = await scriptedModel();
  const { read } = await cleaningHost({ review: { model: model.config } });
  model.review = () => raw("broken", 400);
  expect(await read()).toContain("model_unavailable");
  model.review = () => ({ lines: [9999] });
  expect(await read()).toContain("model_malformed");

  model.review = ({ lines }) => ({
    lines: Object.keys(lines)
      .filter((at) => lines[at].includes("page order"))
      .map(Number),
  });
  const shorter = HONEST.slice(0, HONEST.indexOf("\n## Tips"));
  expect([await read(), await read()]).toEqual([shorter, shorter]);
  expect(model.reviews).toHaveLength(3);
});
