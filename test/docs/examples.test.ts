// Loads every YAML example in the manual. The tag after "```yaml" says what the example is: see CHECKS.
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseDuration } from "../../core/base/time.ts";
import { formatAddress } from "../../core/config/listen.ts";
import { loadAdapterConfig, loadConfig } from "../../core/config/load.ts";
import { isVerbatim } from "../../core/config/verbatim.ts";
import { parseSource } from "../../core/input/document.ts";
import { lint } from "../../core/policy/analysis/lint.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { runTests } from "../../core/policy/testing/index.ts";
import { TestFile } from "../../core/policy/testing/schema.ts";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { commandsOn, exampleHome, skillguard, up } from "../support/cli.ts";
import { configWith } from "../support/config.ts";
import { folder, jsonLines } from "../support/files.ts";
import { fencesIn, MARKDOWN_FILES, read } from "./markdown.ts";

/** Each YAML fence, with the fences that stand above it on its page. */
const EXAMPLES = MARKDOWN_FILES.flatMap((page) =>
  fencesIn(read(page))
    .filter(({ language }) => /^ya?ml$/i.test(language))
    .map((fence, at, fences) => ({ ...fence, where: `${page}:${fence.line}`, above: fences.slice(0, at) })),
);

const nearest = (fences, ...tags) => fences.findLast(({ tag }) => tags.includes(tag));
const writtenIn = (text) => parseSource(text, "example", isVerbatim).value;

/** The config that a `config` or `config-part` fence describes. With no fence, it is the example home's. */
function configOf(fence) {
  if (fence?.tag !== "config-part") return loadConfig(fence?.text ?? EXAMPLE_CONFIG, "example");
  return loadConfig(JSON.stringify(configWith(writtenIn(fence.text), parse(EXAMPLE_CONFIG))), "example");
}

/** The Skill that a `policy` fence describes, in the nearest config above that fence. */
function skillOf({ text }, above) {
  const config = configOf(nearest(above, "config", "config-part"));
  const skill = compileSkill({ policy: text, policy_file: "example", bind: {} }, config);
  expect([...skill.problems, ...lint(skill, config)]).toEqual([]);
  return skill;
}

/** Checks that every value in an example arrived in what was loaded, so that no default stands in for it. */
function expectLoaded(written, loaded, path = "example") {
  if (typeof written === "object" && written !== null) {
    for (const [key, value] of Object.entries(written))
      expectLoaded(value, loaded instanceof Map ? loaded.get(key) : loaded?.[key], `${path}.${key}`);
  } else if (path.endsWith(".listen")) {
    const address = loaded.tailscale ? "tailscale" : formatAddress(loaded);
    expect(written.replace(/^tailscale:\d+$/, "tailscale"), path).toBe(address);
  } else if (typeof written === "string" && typeof loaded === "number") {
    expect(loaded, path).toBe(parseDuration(written));
  } else {
    // Many keys take one value in place of a list, or a number in place of text.
    expect([loaded].flat().map(String), path).toEqual([String(written)]);
  }
}

function checkConfig(fence) {
  expect(Object.keys(writtenIn(fence.text))).not.toEqual([]);
  expectLoaded(writtenIn(fence.text), configOf(fence));
}

const CHECKS = {
  /** A whole skillguard.yaml. */
  config: checkConfig,

  /** Keys to merge over the example home's config. */
  "config-part": checkConfig,

  /** One adapter's section of a config. */
  adapter({ text }) {
    expect(Object.keys(writtenIn(text))).not.toEqual([]);
    expectLoaded(writtenIn(text), loadAdapterConfig(text, "example", "house"));
  },

  /** A policy file that fits the nearest config above it, or else the example home, with no warning. */
  policy(fence) {
    const skill = skillOf(fence, fence.above);
    const { action, policies = action ? [{ action }] : [], permissions, ...rest } = parse(fence.text);
    const written = [...new Set(skill.policies.map((policy) => policy.group ?? policy.action))];
    expect(written).toEqual(policies.map((policy) => policy.action));
    for (const key of ["states", "transitions", "contracts"])
      expect(skill[key], key).toHaveLength(rest[key]?.length ?? 0);
    expect(skill.permissions !== undefined).toBe(permissions !== undefined);
    expect(skill.policies.length > 0 || skill.contracts.length > 0 || permissions !== undefined).toBe(true);
  },

  /** A policy.test.yaml whose cases pass against the nearest policy above it. */
  "policy-test"({ text, above }) {
    const policy = nearest(above, "policy");
    expect(policy, "a policy above the cases").toBeDefined();
    const results = runTests(skillOf(policy, above), parseSource(text, "example").as(TestFile));
    expect(results).toMatchObject(parse(text).cases.map(({ name }) => ({ name, passed: true, message: undefined })));
  },

  /** Cases for `review replay`, which get the verdicts that they expect with no model. */
  async cases({ text }) {
    const { code, stdout } = await skillguard(
      "review",
      "replay",
      `${folder({ "cases.yaml": text })}/cases.yaml`,
      "--json",
    );
    expect(code).toBe(0);
    expect(jsonLines(stdout)).toMatchObject(
      parse(text).map((given) => ({ id: given.id, decision: given.expect ?? expect.any(String) })),
    );
  },

  /** Another program's file, of which only the syntax can be checked. */
  other({ text }) {
    expect(Object.keys(parse(text))).not.toEqual([]);
  },
};

test("every YAML fence has a tag that says how to load it", () => {
  const untagged = EXAMPLES.filter(({ tag }) => !Object.hasOwn(CHECKS, tag)).map(({ where }) => where);
  expect(untagged, `write one of these after \`\`\`yaml: ${Object.keys(CHECKS).join(", ")}`).toEqual([]);
});

test.each(["config", "config-part", "adapter", "policy", "policy-test", "cases"])("%s examples are found", (tag) => {
  expect(EXAMPLES.map((example) => example.tag)).toContain(tag);
});

test.each(EXAMPLES.filter(({ tag }) => Object.hasOwn(CHECKS, tag)).map((fence) => [fence.tag, fence.where, fence]))(
  "the %s example at %s loads as it is written",
  (tag, _, fence) => CHECKS[tag](fence),
);

test("the policy guide's delivery runs as it is written", { timeout: 90_000 }, async () => {
  const delivery = fencesIn(read("docs/how-to/write-a-policy.md")).find(({ text }) =>
    text.includes("skill add parcel"),
  );
  const dir = await exampleHome();
  await up(dir);
  const run = commandsOn(dir);
  for (const line of delivery.text.trim().split("\n")) {
    const words = line.replace(/ *#.*|'/g, "").split(" ");
    expect((await run(...words.slice(1))).code, line).toBe(line.endsWith("# held") ? 1 : 0);
  }
  await expect
    .poll(async () => (await run("skill", "list")).json)
    .toContainEqual(expect.objectContaining({ name: "lock", state: "delivered" }));
});
