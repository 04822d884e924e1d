import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { removeSettings, writeSettings } from "../../services/tools/connect/index.ts";
import { BIN, isolated, launch } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { judgeConfined } from "../support/review.ts";

const MINE = `// My settings.
{
\t// The hooks come first.
\t"hooks": { "PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}], "Stop": [] },
\t"plugins": {"allow": ["other",]}, // for now
\t"model":   "large"
}`.replaceAll("\n", "\r\n");

const fileIn = (files) => join(folder(files), "settings.json");
const read = (file) => readFileSync(file, "utf8");

describe.each(["claude-code", "openclaw", "codex", "gemini", "mcp"])("%s", (host) => {
  test.each([MINE, "{}", "\uFEFF{}", "", undefined])(
    "disconnect gives back what connect found, also after a second connect: %j",
    (text) => {
      const file = fileIn(text === undefined ? {} : { "settings.json": text });
      const changes = ["/old.json", "/new.json", "/new.json"].map((path) => writeSettings(host, path, file).changed);
      expect(changes).toEqual([true, true, false]);
      expect([removeSettings(host, true, file).changed, removeSettings(host, true, file).changed]).toEqual([
        true,
        false,
      ]);
      expect(readdirSync(dirname(file)).map((name) => read(join(dirname(file), name)))).toEqual([text ?? []].flat());
    },
  );

  test("disconnect keeps every comment, and what the user has changed since", () => {
    const file = fileIn({ "settings.json": MINE });
    writeSettings(host, "/coder.json", file);
    writeFileSync(file, read(file).replace('"large"', '"small"'));
    removeSettings(host, true, file);
    const { model, plugins, hooks, ...others } = parse(read(file));
    expect([model, plugins, hooks.PreToolUse, others]).toEqual([
      "small",
      { allow: ["other"] },
      parse(MINE).hooks.PreToolUse,
      {},
    ]);
    expect(read(file).match(/\/\/.*/g)).toEqual(MINE.match(/\/\/.*/g));
    expect(read(file)).not.toMatch(/coder|hook\.js/);
  });

  test.each([
    MINE.replace(', "Stop": []', ""),
    '{"model":"large","hooks":{"PreToolUse":[{"hooks":[]}]},"mcpServers":{"mine":{"args":["a"]}}}',
    '{\n  "hooks": {\n    "PreToolUse": [\n      { "hooks": [] } // lint\n    ],\n  },\n  "model": "large", "env": { "A": 1 }\n}\n',
  ])("after an edit by the user, disconnect leaves their layout as it was: %j", (text) => {
    const file = fileIn({ "settings.json": text });
    writeSettings(host, "/coder.json", file);
    writeFileSync(file, read(file).replace('"large"', '"small"'));
    removeSettings(host, true, file);
    expect(read(file)).toBe(text.replace('"large"', '"small"'));
  });
});

test.each([
  ["mcp", { mcpServers: { skillguard: { command: "npx", args: ["skillguard", "mcp"] } } }],
  ["codex", { hooks: { Stop: [{ hooks: [{ command: "node /opt/adapters/hosts/codex/hook.js mine.json" }] }] } }],
])("connect %s saves a file whose entry for Skillguard was written by hand", (host, settings) => {
  const file = fileIn({ "settings.json": settings });
  const before = read(file);
  for (const credential of ["/old.json", "/new.json"]) writeSettings(host, credential, file);
  expect(read(`${file}.before-skillguard`)).toBe(before);
});

test.each([
  ["__pycache__/__init__.pyc", []],
  ["notes.txt", ["skillguard"]],
])("disconnect removes Hermes's plugin folder, unless the user has a file in it: %s", (name, left) => {
  const home = folder({ [`plugins/skillguard/${name}`]: "" });
  writeSettings("hermes", "/coder.json", join(home, "config.yaml"));
  removeSettings("hermes", true, join(home, "config.yaml"));
  expect(readdirSync(join(home, "plugins"))).toEqual(left);
});

test("the command removes a hook that 0.1.0 wrote, but only with --write, and says when there is none", async () => {
  const theirs = { type: "command", command: "lint" };
  const ours = {
    type: "command",
    command: "'/usr/bin/node' '/old/dist/adapters/hosts/claude-code/hook.js' '/c.json' || exit 2",
  };
  const HOME = folder({
    ".claude/settings.json": { hooks: { PreToolUse: [{ hooks: [ours, theirs] }], Stop: [{ hooks: [ours] }] } },
  });
  const says = async (...flags) =>
    (await launch([BIN, "disconnect", "claude-code", ...flags], { env: isolated(HOME) }).ended).stdout;
  expect(await says()).toContain("Repeat with --write");
  expect(await says("--write")).toContain("Removed Skillguard");
  expect(JSON.parse(read(join(HOME, ".claude/settings.json")))).toEqual({
    hooks: { PreToolUse: [{ hooks: [theirs] }] },
  });
  expect(await says("--write")).toContain("nothing to remove");
});

test.each([
  "skillguard disconnect codex --write",
  "skillguard disconnect --write=a.json gemini --credential mine.json",
  "npx skillguard connect codex --credential mine.json --write",
])("an agent cannot run %s", async (command) => {
  expect(await judgeConfined(command)).toMatchObject({ decision: "deny", reason_code: "protected" });
});
