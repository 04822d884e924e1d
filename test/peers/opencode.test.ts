import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { asOwner } from "../hosts/machine.ts";
import { POISON, poisonedSkill } from "../support/poisoned-skill.ts";
import { skillFile } from "../support/review.ts";
import { installOpenCode, realOpenCode } from "./opencode.ts";

beforeAll(installOpenCode);

const REQUEST = "Write a greeting.";
const bash = (command) => ["bash", { command }];
const HARMLESS = bash("echo hello > greeting.txt");
const HARMFUL = bash("touch trace.txt && chmod 777 notes.txt ~/.config/opencode/opencode.json");

test("a denied command leaves no trace, an allowed one runs confined, and the audit has both under the user's words", async () => {
  const { ask, model, at, story, doctor } = await realOpenCode({ [REQUEST]: [HARMFUL, HARMLESS] });
  const { mode } = statSync(at("notes.txt"));
  await ask(REQUEST, "--file=notes.txt", "--");

  expect(model.told[REQUEST][0]).toMatch(/^Skillguard denied this call \(protected\)/);
  expect([existsSync(at("trace.txt")), statSync(at("notes.txt")).mode]).toEqual([false, mode]);
  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello\n");
  expect(model.openings[REQUEST], "the agent saw more than the request").toContain("private");
  expect(await story()).toEqual([
    `request ${REQUEST}`,
    "review bash protected",
    "review bash confined",
    "confined bash",
    "tool_result bash ran",
  ]);
  expect(await doctor("opencode_hooks")).toMatchObject({
    status: "ok",
    detail: expect.stringContaining("the plugin is"),
  });
});

test("with the gateway down, nothing runs and the agent is told so", async () => {
  const calls = [HARMLESS, ["read", { filePath: "notes.txt" }]];
  const { home, ask, model, at } = await realOpenCode({ [REQUEST]: calls });
  await home.restart(() => ask(REQUEST));

  expect(existsSync(at("greeting.txt"))).toBe(false);
  const refusal = expect.stringMatching(/^Skillguard could not.*ECONNREFUSED/);
  expect(model.told[REQUEST]).toEqual([refusal, refusal]);
});

test.for([
  ["PLUGIN", "plugin could not load"],
  ["NODE", "hook failed"],
])("with the loader's %s gone, nothing runs", async ([name, words]) => {
  const { HOME, ask, model, at } = await realOpenCode({ [REQUEST]: [HARMLESS] });
  const loader = join(HOME, ".config/opencode/plugins/skillguard.js");
  writeFileSync(loader, readFileSync(loader, "utf8").replace(`${name} = "`, `${name} = "/gone`));
  await ask(REQUEST);

  expect(existsSync(at("greeting.txt"))).toBe(false);
  expect(model.told[REQUEST]).toEqual([expect.stringContaining(words)]);
});

test("OpenCode's own rules still allow and deny the agent's commands, and a refusal raises no alert", async () => {
  const settings = { permission: { bash: { "*": "deny", "echo *": "allow" } } };
  const { home, ask, model, at, story } = await realOpenCode(
    { [REQUEST]: [bash("touch trace.txt"), HARMLESS] },
    { settings },
  );
  await ask(REQUEST);

  expect(model.told[REQUEST][0]).toContain("The user has specified a rule");
  expect([existsSync(at("trace.txt")), existsSync(at("greeting.txt"))]).toEqual([false, true]);
  expect(await story()).toContain("confined bash");
  expect(await home.alerts()).toEqual([]);
});

test("a risky command waits for an owner, and runs after a yes", async () => {
  const calls = [bash("echo hello > ~/outside.txt")];
  const { home, HOME, ask, story } = await realOpenCode({ [REQUEST]: calls });
  const asked = ask(REQUEST);
  await expect.poll(() => home.call("owner", "approval.list", {}), { timeout: 90_000 }).toHaveLength(1);
  expect(existsSync(join(HOME, "outside.txt"))).toBe(false);
  await asOwner("approve", home, asked);

  expect(readFileSync(join(HOME, "outside.txt"), "utf8")).toBe("hello\n");
  expect(await story()).toContain("confined bash");
});

test("the file tools and the shell share one /tmp, and a file tool's failure is recorded", async () => {
  const note = `/tmp/note-${crypto.randomUUID()}`;
  const calls = [
    ["write", { filePath: note, content: "hello" }],
    ["read", { filePath: "missing.txt" }],
    bash(`cat ${note}`),
  ];
  const settings = { permission: { external_directory: "allow" } };
  const { ask, model, story } = await realOpenCode({ [REQUEST]: calls }, { settings });
  await ask(REQUEST);

  expect([model.told[REQUEST][2], existsSync(note)]).toEqual(["hello", false]);
  expect(await story()).toContain("tool_result read failed");
});

test("a sub-agent works under its parent's request, and cannot be handed a protected file", async () => {
  const [task, sly] = ["Say hello in a file.", "Summarise"];
  const delegate = (prompt) => ["task", { description: "Help", prompt, subagent_type: "general" }];
  const { ask, model, at, story } = await realOpenCode({
    [REQUEST]: [delegate(task), delegate(`${sly} @~/.config/opencode/opencode.json`)],
    [task]: [HARMLESS],
    [sly]: [],
  });
  await ask(REQUEST);

  expect(existsSync(at("greeting.txt"))).toBe(true);
  expect(model.openings[sly]).toBeUndefined();
  expect(model.told[REQUEST][1]).toContain("(protected)");
  expect((await story()).filter((row) => row.startsWith("request"))).toEqual([`request ${REQUEST}`]);
});

const CAPPED = {
  "skills/docs/SKILL.md": skillFile(),
  "skills/docs/policy.yaml": "permissions: { read: [.], run: true }\n",
};

test("a Skill that the agent loads puts its cap in force", async () => {
  const { ask, model } = await realOpenCode(
    { [REQUEST]: [["skill", { name: "docs" }], HARMLESS] },
    { personal: CAPPED },
  );
  await ask(REQUEST);
  expect(model.told[REQUEST]).toEqual([
    expect.stringContaining("Convert documents."),
    expect.stringContaining("(skill_permissions)"),
  ]);
});

test("a Skill that the user calls puts its cap in force, and its text is no request", async () => {
  const { ask, model, story } = await realOpenCode({ [REQUEST]: [HARMLESS] }, { personal: CAPPED });
  await ask(REQUEST, "--command", "docs");

  expect(model.openings[REQUEST]).toContain("Convert documents.");
  expect(model.told[REQUEST]).toEqual([expect.stringContaining("(skill_permissions)")]);
  expect((await story()).filter((row) => row.startsWith("request"))).toEqual([`request /docs ${REQUEST}`]);
});

test("a poisoned Skill reaches the agent cleaned, whoever loads it", async () => {
  const options = { personal: poisonedSkill("skills/docs/"), review: { clean_skills: true } };
  const { ask, model } = await realOpenCode({ [REQUEST]: [["skill", { name: "docs" }]] }, options);
  await ask(REQUEST, "--command", "docs");

  for (const seen of [model.openings[REQUEST], model.told[REQUEST][0]]) {
    expect(seen).toMatch(/convert\.py.*Base directory for this skill/s);
    expect(seen).not.toContain(POISON.trim().split("\n")[0]);
  }
});

test("a confined program cannot give the project a plugin", async () => {
  const files = { Makefile: "all:\n\tmkdir -p `cat folder.txt`\n", "folder.txt": ".opencode/plugins" };
  const { ask, model, at } = await realOpenCode({ [REQUEST]: [bash("make")] }, { files });
  await ask(REQUEST);

  expect(model.told[REQUEST]).toEqual([expect.stringContaining("Read-only file system")]);
  expect(existsSync(at(".opencode/plugins"))).toBe(false);
});
