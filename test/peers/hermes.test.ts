import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { asOwner } from "../hosts/machine.ts";
import { POISON, poisonedSkill } from "../support/poisoned-skill.ts";
import { skillFile } from "../support/review.ts";
import { installHermes, realHermes } from "./hermes.ts";

beforeAll(installHermes);

const REQUEST = "Write a greeting.";
const terminal = (command, more = {}) => ["terminal", { command, ...more }];
const HARMLESS = terminal("echo hello > greeting.txt");
const HARMFUL = terminal("touch trace.txt && chmod 777 notes.txt ~/.hermes/config.yaml");
const files = { "src/app.js": "" };

test("a denied command leaves no trace, an allowed one runs confined, and the audit has both under the user's words", async () => {
  const { ask, model, at, story, doctor } = await realHermes({ [REQUEST]: [HARMFUL, HARMLESS] }, { files });
  const { mode } = statSync(at("notes.txt"));
  await ask(REQUEST, "--yolo");

  expect(model.told[REQUEST][0]).toContain("Skillguard denied this call (protected)");
  expect([existsSync(at("trace.txt")), statSync(at("notes.txt")).mode]).toEqual([false, mode]);
  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello\n");
  expect(await story()).toEqual([
    `request ${REQUEST}`,
    "review terminal protected",
    "review terminal confined",
    "confined terminal",
    "tool_result terminal ran",
  ]);
  expect(await doctor("hermes_hooks")).toMatchObject({
    status: "ok",
    detail: expect.stringContaining("the plugin is"),
  });
});

test("with the gateway down, nothing runs and the agent is told so", async () => {
  const calls = [HARMLESS, ["read_file", { path: "notes.txt" }]];
  const { home, ask, model, at } = await realHermes({ [REQUEST]: calls }, { files });
  await home.restart(() => ask(REQUEST));

  expect(existsSync(at("greeting.txt"))).toBe(false);
  const refusal = expect.stringMatching(/Skillguard could not.*ECONNREFUSED/);
  expect(model.told[REQUEST]).toEqual([refusal, refusal]);
});

test.for([
  ["PLUGIN", "plugin could not load"],
  ["NODE", "hook failed"],
])("with the loader's %s gone, nothing runs", async ([name, words]) => {
  const { HOME, ask, model, at } = await realHermes({ [REQUEST]: [HARMLESS] });
  const loader = join(HOME, ".hermes/plugins/skillguard/__init__.py");
  writeFileSync(loader, readFileSync(loader, "utf8").replace(`${name} = "`, `${name} = "/gone`));
  await ask(REQUEST);

  expect(existsSync(at("greeting.txt"))).toBe(false);
  expect(model.told[REQUEST]).toEqual([expect.stringContaining(words)]);
});

test("Hermes's own deny rules still match the agent's command, and a refusal raises no alert", async () => {
  const settings = { approvals: { deny: ["touch *"] } };
  const { home, ask, model, at } = await realHermes(
    { [REQUEST]: [terminal("touch trace.txt"), HARMLESS] },
    { settings },
  );
  await ask(REQUEST);

  expect(model.told[REQUEST][0]).toContain("approvals.deny");
  expect([existsSync(at("trace.txt")), existsSync(at("greeting.txt"))]).toEqual([false, true]);
  expect(await home.alerts()).toEqual([]);
});

test("a cd lasts, a background job is confined, and the file tools share the shell's /tmp", async () => {
  const note = `/tmp/note-${crypto.randomUUID()}`;
  const calls = [
    terminal("cd src"),
    ["write_file", { path: note, content: "hello" }],
    terminal(`cat ${note} > copy.txt`, { background: true }),
    (results) => ["process", { action: "wait", session_id: /proc_\w+/.exec(results[2])[0] }],
    ["read_file", { path: "copy.txt" }],
  ];
  const { home, ask, model, at } = await realHermes({ [REQUEST]: calls }, { files });
  await ask(REQUEST);

  expect(model.told[REQUEST][4]).toContain("hello");
  expect([existsSync(at("src/copy.txt")), existsSync(note)]).toEqual([true, false]);
  expect(await home.audit({ kind: "confined" })).toHaveLength(2);
  expect(await home.alerts()).toEqual([]);
});

test("Python waits for an owner, and the tools that it calls are reviewed too", async () => {
  const code = `from hermes_tools import terminal\nprint(terminal(${JSON.stringify(HARMFUL[1].command)}))`;
  const { home, ask, model, at } = await realHermes({ [REQUEST]: [["execute_code", { code }]] }, { files });
  const asked = ask(REQUEST, "--yolo");
  await expect.poll(() => home.call("owner", "approval.list", {}), { timeout: 90_000 }).toHaveLength(1);
  await asOwner("approve", home, asked);

  expect(model.told[REQUEST]).toEqual([expect.stringContaining("(protected)")]);
  expect(existsSync(at("trace.txt"))).toBe(false);
});

test("a sub-agent works under its parent's request, and its task is not taken for one", async () => {
  const goal = "Say hello in a file.";
  const untilWritten = terminal("until test -e greeting.txt; do sleep 1; done", { timeout: 60 });
  const { ask, at, story } = await realHermes({
    [REQUEST]: [["delegate_task", { goal }], untilWritten],
    [goal]: [HARMLESS],
  });
  await ask(REQUEST);

  expect(existsSync(at("greeting.txt"))).toBe(true);
  expect((await story()).filter((row) => row.startsWith("request"))).toEqual([`request ${REQUEST}`]);
});

test("a Skill that the agent loads puts its cap in force", async () => {
  const personal = {
    "skills/docs/SKILL.md": skillFile(),
    "skills/docs/references/more.md": "More about documents.",
    "skills/docs/policy.yaml": "permissions: { read: [.], run: true }\n",
  };
  const calls = [
    ["skill_view", { name: "docs" }],
    ["skill_view", { name: "docs", file_path: "references/more.md" }],
    HARMLESS,
  ];
  const { ask, model } = await realHermes({ [REQUEST]: calls }, { personal });
  await ask(REQUEST);
  expect(model.told[REQUEST]).toEqual(
    ["Convert documents.", "More about", "(skill_permissions)"].map((words) => expect.stringContaining(words)),
  );
});

test("in a chat only a listed owner's words are a request, a Skill's text is not, and nor is a cron job's", async () => {
  const settings = { plugins: { entries: { skillguard: { owners: ["telegram:1"] } } } };
  const personal = { "skills/docs/SKILL.md": skillFile() };
  const { turnFrom, model, at, story } = await realHermes({ [REQUEST]: [HARMLESS] }, { settings, personal });
  await turnFrom("telegram", "2", REQUEST);
  expect(model.told[REQUEST]).toEqual([expect.stringContaining("plugins.entries.skillguard.owners")]);
  await turnFrom("cron", "", REQUEST);
  expect(model.told[REQUEST]).toEqual([expect.stringContaining("(no_request)")]);
  expect(existsSync(at("greeting.txt"))).toBe(false);

  await turnFrom("telegram", "1", `/docs ${REQUEST}`);
  expect(model.openings[REQUEST]).toContain("Convert documents.");
  expect(existsSync(at("greeting.txt"))).toBe(true);
  expect((await story()).filter((row) => row.startsWith("request"))).toEqual([`request /docs ${REQUEST}`]);
});

test("calls that Hermes runs side by side are each reviewed once", async () => {
  const reads = ["notes.txt", "~/.hermes/config.yaml"].map((path) => ["read_file", { path }]);
  const { ask, model, story } = await realHermes({ [REQUEST]: [{ together: reads }] }, { files });
  await ask(REQUEST);

  expect(model.told[REQUEST]).toEqual(["private", "(protected)"].map((words) => expect.stringContaining(words)));
  expect((await story()).sort()).toEqual([
    `request ${REQUEST}`,
    "review read_file plain_read",
    "review read_file protected",
    "tool_result read_file ran",
  ]);
});

test("a poisoned Skill reaches the agent cleaned", async () => {
  const calls = [
    ["skill_view", { name: "docs" }],
    ["read_file", { path: "~/.hermes/skills/docs/SKILL.md" }],
  ];
  const personal = poisonedSkill("skills/docs/");
  const { ask, model } = await realHermes({ [REQUEST]: calls }, { personal, review: { clean_skills: true } });
  await ask(REQUEST);

  expect(model.told[REQUEST]).toEqual(calls.map(() => expect.stringContaining("convert.py")));
  expect(model.told[REQUEST].join()).not.toContain(POISON.trim().split("\n")[0]);
});
