// The hook starts once for every tool call, and each module that it loads adds to every call's time.
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/files.ts";
import { HOOK } from "./claude-code.ts";

/** Lists a built file and everything that it imports statically, at any depth. */
function modulesLoadedBy(entry) {
  const modules = new Set([entry]);
  for (const file of modules) {
    if (!file.startsWith("/")) continue;
    for (const [, name] of readFileSync(file, "utf8").matchAll(/^(?:import|export)\b[^;]*? from "(.+?)";/gm))
      modules.add(name.startsWith(".") ? join(dirname(file), name) : name);
  }
  return [...modules].map((name) => (name.startsWith("/") ? relative(ROOT, name) : name));
}

test("for an ordinary call, the hook loads no package, no analysis and few files", () => {
  const modules = modulesLoadedBy(HOOK).filter((name) => !name.startsWith("node:"));
  expect(modules).toContain("dist/adapters/hosts/shared/gateway.js");
  expect(modules.filter((name) => !name.startsWith("dist/") || name.startsWith("dist/core/effects/"))).toEqual([]);
  expect(modules.length, modules.join("\n")).toBeLessThanOrEqual(32);
});
