// The OpenCode plugin, loaded as `connect` installs it and called as @opencode-ai/plugin describes.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loaderFor } from "../../dist/adapters/hosts/opencode/loader.js";
import { folder } from "../support/files.ts";
import { startHost } from "../support/review.ts";
import { useHome, WITH_SANDBOX } from "./machine.ts";

const SESSIONS = { chat: {}, other: {}, child: { parentID: "chat" } };
const text = (words, more = {}) => ({ type: "text", text: words, ...more });

async function pluginFor({ credential, workspace }, editLoader = (source) => source) {
  useHome(WITH_SANDBOX);
  const loader = join(folder(), "skillguard.mjs");
  writeFileSync(loader, editLoader(loaderFor(credential)));
  const client = { session: { get: async ({ path }) => ({ data: SESSIONS[path.id] }) }, tui: { showToast() {} } };
  const hooks = await (await import(loader)).Skillguard({ client, directory: workspace, worktree: "/" });
  return {
    hooks,
    says: (parts, sessionID = "chat") => hooks["chat.message"]({ sessionID }, { parts }),
    calls: (tool, args) => hooks["tool.execute.before"]({ tool, sessionID: "chat", callID: "c" }, { args }),
  };
}

const requestsIn = async (home) => (await home.audit({ kind: "request" })).map((row) => row.text);

test("only typed words, a command's own line and the user's answers are requests", async () => {
  const host = await startHost();
  const { hooks, says, calls } = await pluginFor(host);
  await says([text("Tidy up."), text("An attached file.", { synthetic: true })]);
  await says([text("A sub-agent's report.", { synthetic: true })]);
  await says([text("A sub-agent's task.")], "child");
  const parts = [text("A command's template.")];
  await hooks["command.execute.before"]({ sessionID: "chat", command: "fix", arguments: "the bug" }, { parts });
  await says(parts);
  const args = { questions: [{ question: "Push?" }] };
  await calls("question", args);
  const call = { tool: "question", sessionID: "chat", callID: "c", args };
  await hooks["tool.execute.after"](call, { metadata: { answers: [["No"]] } });

  expect(await requestsIn(host.home)).toEqual([
    "Tidy up.",
    "/fix the bug",
    'The agent asked "Push?", and the user answered "No".',
  ]);
  await expect(calls("task", { prompt: "Push.", task_id: "other" })).rejects.toThrow("not one of your sub-agents");
});

test("a command is confined only once OpenCode is seen to use our shell, and its own words never change", async () => {
  const host = await startHost();
  const { hooks, says, calls } = await pluginFor(host);
  const config = { shell: "/bin/zsh" };
  await hooks.config(config);
  await says([text("List the files.")]);
  async function lineGiven(shell) {
    const [definition, args, env] = [{ description: `Shell: ${shell}` }, { command: "ls" }, {}];
    await hooks["tool.definition"]({ toolID: "bash" }, definition);
    await calls("bash", args);
    await hooks["shell.env"]({ sessionID: "chat", callID: "c" }, { env });
    expect([definition.description, args.command, env.SKILLGUARD_SHELL]).toEqual(["Shell: zsh", "ls", "/bin/zsh"]);
    return env.SKILLGUARD_LINE;
  }

  expect(await lineGiven("zsh")).toBe("");
  expect(await lineGiven("skillguard-shell")).toMatch(/confine\.sh .* ls$/);
  // Some models reuse ids, and a later call must not run the line of an earlier one.
  expect(await lineGiven("zsh")).toBe("exec /bin/zsh -c ls");
  expect(readFileSync(config.shell, "utf8")).toContain("$SKILLGUARD_LINE");
});

test("after a request that was not recorded, calls are denied until the next", async () => {
  const host = await startHost();
  const { says, calls } = await pluginFor(host);
  await host.says("Read my notes.");
  await host.home.restart(() => says([text("Stop.")]));
  await expect(calls("todowrite", {})).rejects.toThrow("could not record the user's request");
  await says([text("Go on.")]);
  await expect(calls("todowrite", {})).resolves.toBeUndefined();
});

test.for([
  ["the plugin is gone", "PLUGIN", "/gone.js", "plugin could not load"],
  ["Node is gone", "NODE", "/gone", "hook failed"],
  ["the hook prints nothing", "NODE", "/bin/true", "hook failed"],
  ["the hook prints something other than JSON", "NODE", "/bin/echo", "hook failed"],
  ["the hook crashes", "NODE", "/bin/false", "hook failed"],
  ["the credential is gone", "CREDENTIAL", "/gone.json", "could not review"],
])("a call is denied if %s", async ([, name, path, words]) => {
  const broken = (source) => source.replace(new RegExp(`${name} = .*`), `${name} = "${path}";`);
  const { calls } = await pluginFor({ credential: "/unused.json", workspace: folder() }, broken);
  await expect(calls("todowrite", {})).rejects.toThrow(words);
});
