// The hook starts once for every tool call, and all the code that it loads adds to every call's time.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { HOOK } from "./claude-code.ts";

test("the hook is one file, which holds no analysis and no package but the shell parser", () => {
  const bundle = readFileSync(HOOK, "utf8");
  const all = (pattern) => [...new Set([...bundle.matchAll(pattern)].map(([, name]) => name))];
  expect(all(/^import\b[^;]*? from "(.+?)";/gm)).toEqual(["node:module"]);
  // The bundler heads each module with a comment that holds its path.
  expect(all(/^\/\/ .*node_modules\/([^/]+)/gm)).toEqual(["unbash"]);
  expect(all(/^\/\/ core\/effects\/([^/\n]+)/gm)).toEqual(["engine"]);
});
