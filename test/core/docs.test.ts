import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadAdapterConfig, loadConfig } from "../../core/config/load.ts";
import { parseSource } from "../../core/input/document.ts";
import { lint } from "../../core/policy/analysis/lint.ts";
import { runTests, TestFile } from "../../core/policy/cases.ts";
import { compileSkill } from "../../core/policy/fit.ts";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { commandsOn, exampleHome, up } from "../support/cli.ts";
import { configWith } from "../support/config.ts";
import { ROOT } from "../support/files.ts";

const examplesIn = (page, language = "yaml") =>
  [...readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/```(\w*)\n(.*?)```/gs)].flatMap(([, kind, text]) =>
    kind === language ? text : [],
  );

function fitted(policy, configText) {
  const config = loadConfig(configText, "config");
  const skill = compileSkill({ policy, policy_file: "example", bind: {} }, config);
  expect([...skill.problems, ...lint(skill, config)]).toEqual([]);
  return skill;
}

test.each(examplesIn("devices.md"))("an example on the devices page loads: %#", (text) => {
  expect(loadAdapterConfig(text, "devices.md", "house").remote).toBe(false);
});

test("the manual's policies and settings fit its configs", () => {
  fitted(examplesIn("policies.md")[0], examplesIn("configuration.md")[0]);
  fitted(examplesIn("skills.md")[0], EXAMPLE_CONFIG);
  for (const part of examplesIn("approvals.md")) loadConfig(JSON.stringify(configWith(parse(part))), "approvals.md");
});

test.each([0, 1, 2, 3])("a step of the policy guide fits the example home, and passes its cases: %i", (step) => {
  const [policy, cases] = examplesIn("policy-guide.md").slice(2 * step);
  const results = runTests(fitted(policy, EXAMPLE_CONFIG), parseSource(cases, "cases").as(TestFile));
  expect(results.filter(({ passed }) => !passed)).toEqual([]);
});

test("the guide's delivery runs as it is written", { timeout: 90_000 }, async () => {
  const dir = await exampleHome();
  await up(dir);
  const run = commandsOn(dir);
  for (const line of examplesIn("policy-guide.md", "sh").at(-1).trim().split("\n")) {
    const words = line.replace(/ *#.*|'/g, "").split(" ");
    expect((await run(...words.slice(1))).code, line).toBe(line.endsWith("# held") ? 1 : 0);
  }
  await expect
    .poll(async () => (await run("skill", "list")).json)
    .toContainEqual(expect.objectContaining({ name: "lock", state: "delivered" }));
});
