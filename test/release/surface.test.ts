// What surface.txt lists is promised for good. Add to it with `vitest --update`, and never let a line go.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { ERROR_CODES } from "../../core/base/errors.ts";
import { OPERATIONS } from "../../core/protocol/operations/index.ts";
import * as subjects from "../../core/protocol/subjects.ts";
import { programFor } from "../../services/cli/program.ts";
import { ROOT } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

/** The path of every key that a JSON Schema names, with each word that the key may be. */
function keysIn(schema, root = schema, path = "", entered = []) {
  if (typeof schema !== "object") return [];
  const below = (inner, step = "") => keysIn(inner, root, path + step, entered);
  if (schema.$ref) {
    const target = schema.$ref
      .split("/")
      .slice(1)
      .reduce((node, key) => node[key], root);
    return entered.includes(target) ? [] : keysIn(target, root, path, [...entered, target]);
  }
  return [
    ...(schema.enum ?? [schema.const]).filter((word) => typeof word === "string").map((word) => `${path} = ${word}`),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...below(inner, `.${key}`),
    ]),
    ...below(schema.additionalProperties, ".*"),
    ...below(schema.items, "[]"),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap((inner) => below(inner)),
  ];
}

const operations = () =>
  Object.entries(OPERATIONS).flatMap(([name, operation]) => [
    ...operation.roles.map((role) => `${name} for ${role}`),
    ...["input", "output"].flatMap((io) =>
      keysIn(z.toJSONSchema(operation[io], { io, unrepresentable: "any" })).map((key) => `${name} ${io}${key}`),
    ),
  ]);

function commandsUnder(command, words = []) {
  const name = [...words, command.name()];
  const operands = command.registeredArguments.map((one) => (one.required ? "ARG" : "[ARG]"));
  return [
    [...name, ...operands].join(" "),
    ...command.options.flatMap(({ long, short }) =>
      [long, short ?? []].flat().map((flag) => [...name, flag].join(" ")),
    ),
    ...command.commands.flatMap((inner) => commandsUnder(inner, name)),
  ];
}

test("the public surface is what was promised", async () => {
  const home = await startHome();
  const metrics = await (await fetch(`${home.credential("owner").http_url}/metrics`)).text();
  const surface = {
    entry: Object.keys(JSON.parse(read("package.json")).exports),
    export: matches(read("client/index.ts"), /^export (?:type )?\{(.*?)\}/gms).flatMap((list) =>
      matches(list, /(?:type )?(\w+)/g),
    ),
    client: Object.keys(await home.as("porter")),
    error: ERROR_CODES,
    subject: Object.values(subjects).map((value) => (typeof value === "string" ? value : value("ID", "OPERATION"))),
    operation: operations(),
    command: commandsUnder(await programFor([])),
    config: keysIn(JSON.parse(read("schemas/skillguard.schema.json"))),
    policy: keysIn(JSON.parse(read("schemas/policy.schema.json"))),
    metric: matches(metrics, /^# TYPE (skillguard_.*)/gm),
  };
  const lines = Object.entries(surface).flatMap(([kind, names]) =>
    [...new Set(names)].sort().map((name) => `${kind} ${name}\n`),
  );
  await expect(lines.join("")).toMatchFileSnapshot("surface.txt");
});

test("every command is there when only its own group is loaded", async () => {
  const namesIn = async (args) => (await programFor(args)).commands.map((command) => command.name());
  const all = await namesIn([]);
  for (const name of all.filter((name) => name !== "help")) {
    const loaded = await namesIn(["--home", "demo", name]);
    expect(loaded).toContain(name);
    expect(loaded.length, name).toBeLessThan(all.length);
  }
});
