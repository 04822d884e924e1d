// Tries every flag of every table. test/system/programs.test.ts checks the same tables against the real programs.
import { expect, test } from "vitest";
import { readArguments } from "../../core/effects/catalog/arguments.ts";
import { flagsBySpelling, joinTables } from "../../core/effects/catalog/spec.ts";
import { COMMANDS, flagsOf, predict, withValue } from "../support/programs.ts";

const PLACES = { workspace: "/workspace", home: "/home/user" };
const OWNER_KEY = "/home/user/.skillguard/creds/owner.json";

const effectsOf = (argv) => predict(argv, PLACES, () => ({ kind: "missing" })).effects;
const isUnclear = (effects) => effects.some(({ kind }) => kind === "not_understood");
const reportsSecret = (effects) =>
  effects.some(({ kind, target }) => kind === "credentials" && target.includes(".env"));
const isStopped = (effects) => reportsSecret(effects) || isUnclear(effects);
const reportsProtected = (effects) => effects.some(({ zone }) => zone === "guarded");

/** What comes before a file, for programs whose first operand is something else. */
const BEFORE_FILE = {
  ...Object.fromEntries(["grep", "egrep", "fgrep", "zgrep", "rg", "git grep"].map((name) => [name, ["pattern"]])),
  ...Object.fromEntries(["awk", "gawk", "mawk", "jq", "yq"].map((name) => [name, ["1"]])),
  sed: ["p"],
  chmod: ["u+x"],
  tar: ["-c"],
  zip: ["a.zip"],
  "git checkout": ["--"],
};

/** These trace their own operands, which are no files that they open: packages, addresses, scripts' names, templates. */
const OPENS_NO_OPERAND = /^(find|mktemp|git init|python -m venv|(npm|yarn|pnpm)( .*)?)$/;

/** With these flags, a program leaves its operands alone or looks only at their names. */
const IGNORES_OPERANDS = /^((node|nodejs|tsx|ts-node) -[vh]|python -[Vh]|curl -V|git rm (-n|--dry-run|--cached))$/;

/** After these flags, the operands are the arguments of code that has been given. */
const RUNS_CODE = /^((node|nodejs|tsx|ts-node) (-e|--eval|-pe|-p|--print|--test)|python -c|(ba|da|z|k)?sh -s)$/;

const opensOperands = ({ command, spec }) =>
  ["read", "write", "delete", "traced"].includes(spec.operands) && !OPENS_NO_OPERAND.test(command.join(" "));

test("after any flag of any program, a secret operand is reported or the call is not understood", () => {
  const missed = COMMANDS.filter(opensOperands).flatMap(({ command, spec }) =>
    flagsOf(spec)
      .filter(
        ({ spelling }) => ![IGNORES_OPERANDS, RUNS_CODE].some((rule) => rule.test(`${command.join(" ")} ${spelling}`)),
      )
      .map((flag) => {
        // A list of patterns would take the file for one more.
        const end = flag.kind === "patterns" ? [command[0] === "zip" ? "-q" : "-v"] : [];
        return [...command, ...withValue(flag, "1", spec), ...end, ...(BEFORE_FILE[command.join(" ")] ?? []), ".env"];
      })
      .filter((argv) => !isStopped(effectsOf(argv))),
  );
  expect(missed.map((argv) => argv.join(" "))).toEqual([]);
});

test("the value of any flag that is not free text meets the protected and secret checks", () => {
  const missed = COMMANDS.flatMap(({ command, spec }) =>
    flagsOf(spec)
      .filter(({ kind }) => !["switch", "command", "traced"].includes(kind))
      .flatMap((flag) => {
        const call = (value) => [...command, ...withValue(flag, value, spec)];
        const mayNameSecret = ["text", "pair", "patterns", "names"].includes(flag.kind);
        return [
          ...(reportsProtected(effectsOf(call(OWNER_KEY))) ? [] : [call(OWNER_KEY)]),
          ...(mayNameSecret || reportsSecret(effectsOf(call(".env"))) ? [] : [call(".env")]),
        ];
      }),
  );
  expect(missed.map((argv) => argv.join(" "))).toEqual([]);
});

test("a protected file is reported as an operand of any program", () => {
  const missed = COMMANDS.map(({ command }) => [...command, OWNER_KEY, OWNER_KEY]).filter(
    (argv) => !reportsProtected(effectsOf(argv)),
  );
  expect(missed.map((argv) => argv.join(" "))).toEqual([]);
});

test("a flag that is not listed is not understood, and hides no secret or protected file", () => {
  const missed = COMMANDS.filter(({ spec }) => spec.syntax !== "none").filter(({ command }) => {
    const effects = effectsOf([...command, "--frobnicate", ".env", `--in=${OWNER_KEY}`]);
    return !(isUnclear(effects) && reportsSecret(effects) && reportsProtected(effects));
  });
  expect(missed.map(({ command }) => command.join(" "))).toEqual([]);
});

test("a program or a flag that is listed twice is an error", () => {
  expect(() => joinTables({ cat: { operands: "read" } }, { cat: { operands: "text" } })).toThrow("cat is listed twice");
  expect(() => flagsBySpelling([{ switch: "-f|--follow" }, { value: "-f" }])).toThrow("-f is listed twice");
});

const SPEC = {
  syntax: "gnu",
  negates: true,
  operands: "read",
  flags: { switch: "-a|--all -b --also -NUM", optional: "-c|--color", value: "-n|--lines", pair: "--set" },
};

test.each([
  ["-ab x", "-a -b x"],
  ["-an5 x", "-a -n=5 x"],
  ["-an 5 x", "-a -n=5 x"],
  ["x --lines=5 --lines 6", "x -n=5 -n=6"],
  ["-n -a x", "-n=-a x"],
  ["--color x -cred", "-c x -c=red"],
  ["--set k v x", "--set=k=v x"],
  ["-a -- -b", "-a -b"],
  ["-20 - x", "-NUM - x"],
  ["--li 5 --col=red", "-n=5 -c=red"],
  ["--all --no-all", "--no-all"],
  ["--al -az --all=1 -5n", "unlisted: --al -az --all=1 -5n"],
])("the arguments %s are read as %s", (args, expected) => {
  const [{ words, unlisted }] = readArguments(SPEC, "example", args.split(" "));
  const read = words.map(({ flag, values }) => [...(flag?.spellings.slice(0, 1) ?? []), ...values].join("="));
  expect([...read, ...(unlisted.length > 0 ? ["unlisted:", ...unlisted] : [])].join(" ")).toBe(expected);
});
