// A hook starts once for every tool call, and all the code that it loads adds to every call's time.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/files.ts";

test.each([
  ["claude-code", ["unbash"]],
  ["codex", []],
  ["gemini", ["jsonc-parser"]],
  ["opencode", []],
  ["hermes", []],
])("the hook for %s is one file, which holds no analysis and no package but %j", (host, packages) => {
  const bundle = readFileSync(join(ROOT, `dist/adapters/hosts/${host}/hook.js`), "utf8");
  const all = (pattern) => [...new Set([...bundle.matchAll(pattern)].map(([, name]) => name))];
  expect(all(/^import\b[^;]*? from "(.+?)";/gm)).toEqual(["node:module"]);
  // The bundler heads each module with a comment that holds its path.
  expect(all(/^\/\/ .*node_modules\/([^/]+)/gm)).toEqual(packages);
  expect(all(/^\/\/ core\/effects\/([^/\n]+)/gm)).toEqual(["engine"]);
});
