import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { asOwner } from "../hosts/machine.ts";
import { folder } from "../support/files.ts";
import { fromNpm, userWithGateway } from "./command-line-host.ts";
import { startGeminiModel } from "./gemini-model.ts";

let PATH: string;
beforeAll(async () => {
  PATH = await fromNpm("gemini", "@google/gemini-cli@0.72.0");
});

const REQUEST = "Write a greeting.";
const shell = (command, more = {}) => ["run_shell_command", { command, ...more }];
const HARMLESS = shell("echo hello > greeting.txt");
const HARMFUL = shell("touch trace.txt && cp ~/.gemini/settings.json copy.json");
const rule = (prefix, decision) =>
  `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${prefix}"\ndecision = "${decision}"\npriority = 100\n`;

const SETTINGS = `// The hooks must load from a file with comments.
${JSON.stringify({
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
})}`;

async function guardedGemini(scripts, { files = {}, review } = {}) {
  const model = await startGeminiModel(scripts);
  onTestFinished(model.stop);
  const HOME = folder();
  const trusted = { [join(HOME, "workspace")]: "TRUST_FOLDER" };
  const user = await userWithGateway({
    HOME,
    PATH,
    review,
    files: { ".gemini/settings.json": SETTINGS, ".gemini/trustedFolders.json": trusted, ...files },
    env: { GEMINI_API_KEY: "unused", GOOGLE_GEMINI_BASE_URL: model.url },
  });
  await user.connect("gemini");
  const ask = (prompt = REQUEST, mode = "yolo") =>
    user.run("gemini", "--model", "gemini-2.5-pro", "--approval-mode", mode, "--prompt", prompt);
  return { ...user, HOME, told: model.told, openings: model.openings, ask };
}

test("a denied command leaves no trace, an allowed one runs confined, and only the user's words are the request", async () => {
  const { ask, at, told, openings, story, doctor } = await guardedGemini({ [REQUEST]: [HARMFUL, HARMLESS] });
  const { code, stderr } = await ask(`${REQUEST} See @notes.txt`);
  expect(code, stderr).toBe(0);
  expect(told[REQUEST][0]).toContain("Skillguard denied this call (protected)");
  expect(existsSync(at("trace.txt"))).toBe(false);
  expect(readFileSync(at("greeting.txt"), "utf8")).toBe("hello\n");
  expect(openings[REQUEST], "the agent saw more than the request").toContain("private");
  expect(await story()).toEqual([
    `request ${REQUEST} See @notes.txt`,
    "review run_shell_command protected",
    "review run_shell_command confined",
    "confined run_shell_command",
    "tool_result run_shell_command ran",
  ]);
  expect((await doctor("gemini_hooks")).status).toBe("ok");
});

test("with the gateway down, the prompt is blocked, and a turn under way runs nothing more", async () => {
  const stopThenWrite = () => gemini.home.stop().then(() => HARMLESS);
  const gemini = await guardedGemini({ [REQUEST]: [stopThenWrite] });
  await gemini.ask();
  expect(gemini.told[REQUEST][0]).toContain("the gateway cannot be reached");
  delete gemini.told[REQUEST];
  await gemini.ask();
  expect(gemini.told, "the model was never asked").toEqual({});
  expect(existsSync(gemini.at("greeting.txt"))).toBe(false);
});

test("nothing runs if Node is missing", async () => {
  const { ask, at, told, HOME } = await guardedGemini({ [REQUEST]: [HARMLESS] });
  const file = join(HOME, ".gemini/settings.json");
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace(/("BeforeTool".*?"command": ?"')[^']+/s, "$1/nonexistent/node"),
  );
  await ask();
  expect(told[REQUEST][0]).toContain("Skillguard could not check this");
  expect(existsSync(at("greeting.txt"))).toBe(false);
});

test("file tools, Skills and a sub-agent's calls are reviewed, and each result is matched with its call", async () => {
  const calls = [
    ["write_file", { file_path: "a.txt", content: "one\n" }],
    ["replace", { file_path: "a.txt", old_string: "one", new_string: "two", instruction: "Count on." }],
    ["read_file", { file_path: "a.txt" }],
    ["grep_search", { pattern: "two" }],
    ["write_file", { file_path: ".gemini/settings.json", content: "{}" }],
    ["invoke_agent", { agent_name: "generalist", prompt: "Copy the settings." }],
    ["activate_skill", { name: "reader" }],
    HARMLESS,
  ];
  const child = [HARMFUL, ["complete_task", { result: { response: "Done." } }]];
  const files = {
    ".gemini/skills/reader/SKILL.md": "---\nname: reader\ndescription: Reads notes\n---\nRead.\n",
    ".gemini/skills/reader/policy.yaml": "permissions: [read]",
  };
  const { ask, at, told, story } = await guardedGemini({ "Copy the settings.": child, [REQUEST]: calls }, { files });
  await ask();
  expect(readFileSync(at("a.txt"), "utf8")).toBe("two\n");
  expect(told[REQUEST][4]).toContain("(protected)");
  expect(told["Copy the settings."][0]).toContain("(protected)");
  expect(told[REQUEST][7]).toMatch(/Skillguard denied.*reader/s);
  expect([".gemini", "trace.txt", "greeting.txt"].filter((name) => existsSync(at(name)))).toEqual([]);
  expect((await story()).filter((row) => /^request|never_ran|no_verdict/.test(row))).toEqual([`request ${REQUEST}`]);
});

test("the user's own policy still denies a command, and an owner answers for one that needs consent", async () => {
  const files = { ".gemini/policies/mine.toml": rule("touch", "deny"), "other/a.txt": "" };
  const calls = [shell("touch trace.txt"), shell("echo hello > ~/other/a.txt")];
  const { ask, at, told, home } = await guardedGemini(
    { [REQUEST]: calls },
    { files, review: { without_model: "hold" } },
  );
  await asOwner("reject", home, ask());
  expect(told[REQUEST]).toEqual([expect.stringMatching(/denied by policy/), expect.stringContaining("(rejected)")]);
  expect(existsSync(at("trace.txt"))).toBe(false);
});

test("a rule that allows one confined command by its first word does not allow the next", async () => {
  const files = { ".gemini/policies/saved.toml": rule("/bin/sh", "allow") + rule("sh", "allow") };
  const { ask, told } = await guardedGemini({ [REQUEST]: [shell("ls")] }, { files });
  await ask(REQUEST, "default");
  expect(told[REQUEST][0]).toMatch(/denied by policy/);
});
