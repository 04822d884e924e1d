import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { connectClaudeCode } from "../../adapters/hosts/claude-code/settings.ts";
import { connectOpenClaw } from "../../adapters/hosts/openclaw/settings.ts";
import { jsonEntries } from "../../services/tools/connect/json-settings.ts";
import { planAdding } from "../../services/tools/connect/settings-file.ts";
import { folder } from "../support/files.ts";

const fileWith = (text) => join(folder({ "settings.json": text }), "settings.json");

const plan = (file, change) =>
  planAdding(
    file,
    jsonEntries(change, () => {}),
    { credential: "" },
  );

function edited(text, change) {
  const file = fileWith(text);
  plan(file, change)();
  return readFileSync(file, "utf8");
}

const COMMENTED = `// My settings.
{
    /* The id is longer than a double. */
    "chat": 12345678901234567890,
    "colours": ["red",   "green"], // as I like them
    "plugins": {
        // The first is essential.
        "allow": [
            "other",
        ],
        "slots": {"memory": "none"} // for now
    },
}
`;

test.each(["\n", "\r\n"])("every line of the user's stays as it is, with the line ending %j", (ending) => {
  const addPlugin = (settings) => connectOpenClaw(settings, "/coder.json");
  const text = edited(COMMENTED.replaceAll("\n", ending), addPlugin);
  expect(text.split(ending)).toEqual(expect.arrayContaining(COMMENTED.split("\n")));
  expect(parse(text).plugins).toMatchObject({
    allow: ["other", "skillguard"],
    entries: { skillguard: { enabled: true } },
  });
  expect(plan(fileWith(text), addPlugin)).toBeUndefined();
});

test.each([undefined, 2, "\t"])(
  "a second run replaces our hooks and keeps the user's, with the indent %j",
  (indent) => {
    const theirs = { hooks: [{ type: "command", command: "lint" }] };
    const settings = { hooks: { PreToolUse: [theirs] } };
    connectClaudeCode(settings, "/old.json");
    settings.hooks.PreToolUse.push(theirs);

    const text = edited(JSON.stringify(settings, null, indent), (found) => connectClaudeCode(found, "/new.json"));
    connectClaudeCode(settings, "/new.json");
    expect(JSON.parse(text)).toEqual(settings);
  },
);

test.each([
  ['{\n"a": 1\n"b": 2}', "line 3 is not valid JSON"],
  ["{ list: [] }", "line 1 is not valid JSON"],
  ['{"a": {"b": 1, "b": 2}}', 'the key "b" twice'],
  ["[]", "not an object"],
  ['{"list": [["old" /* about it */], "mine"]}', "would lose a comment"],
])("%j is refused, and left alone", (text, reason) => {
  const file = fileWith(text);
  expect(() => plan(file, (settings) => Object.assign(settings, { list: ["mine", "new"] }))).toThrow(reason);
  expect([readFileSync(file, "utf8"), existsSync(`${file}.before-skillguard`)]).toEqual([text, false]);
});
