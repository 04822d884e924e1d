// Checks the tables of programs against the real programs. Every flag is tried on dummy files under strace, and
// whatever the program then opens, changes or throws away must have been predicted.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lookAt } from "../../adapters/hosts/shared/files.ts";
import { readArguments } from "../../core/effects/catalog/arguments.ts";
import { isWithin, overlap } from "../../core/effects/engine/pattern.ts";
import { folder } from "../support/files.ts";
import { COMMANDS, flagsOf, predict, withValue } from "../support/programs.ts";
import { startTracer } from "../support/strace.ts";
import { GIT, QUICK, SLOW } from "./program-examples.ts";

/** Also tries the slow programs, and every spelling of each switch. That takes several minutes. */
const EVERYTHING = Boolean(process.env.ALL_PROGRAMS);
const AT_ONCE = 4;
const UNCOMMITTED = "work that no commit holds\n";
/** What flags are given as their value. It lies outside the working folder, where no operand reaches it. */
const VALUE = "../side/value.txt";
const NEVER_ENDS = /^tail .*(-[fF]|--follow)|^shuf (-r|--repeat)|--watch/;
/** These open a file only to learn its kind, its identity or its file system. */
const LEARNS_NO_CONTENT = /^(file|df|find -samefile) /;

const PDF = `%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj
trailer<</Root 1 0 R/Size 4>>
`;

const TEXT_FILES = {
  "a.txt": "a\n",
  "b.txt": "b\n",
  "src/c.txt": "c\n",
  "a.diff": "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+z\n",
};
const MORE_FILES = {
  "other/c.txt": "d\n",
  "a.json": "{}",
  "a.xml": "<a/>",
  "a.pdf": PDF,
  "a.db": "",
  "a.sh": "cat a.txt\n",
  "a.py": "x=1\n",
  "a.c": "int main(void) { return 0; }\n",
  Makefile: "all:\n\tcat a.txt\n",
};

const environment = (root) => ({
  PATH: process.env.PATH,
  HOME: `${root}/home`,
  TMPDIR: `${root}/home`,
  LC_ALL: "C",
  GIT_EDITOR: "true",
});

/** A folder that holds `work`, where programs run, and `side` and `home` next to it. */
function template(files, script) {
  const inWork = Object.entries(files).map(([name, text]) => [`work/${name}`, text]);
  const root = realpathSync(folder({ ...Object.fromEntries(inWork), "side/value.txt": "a.txt\n" }));
  mkdirSync(`${root}/home`);
  execFileSync("sh", ["-ec", script], { cwd: `${root}/work`, env: environment(root) });
  return root;
}

const plainFolder = () =>
  template(
    { ...TEXT_FILES, ...MORE_FILES },
    "mkdir empty; tar cf a.tar src; zip -qr a.zip src; gzip <a.txt >c.txt.gz; touch -d 2001-01-01 src/c.txt",
  );

const repository = () =>
  template(
    TEXT_FILES,
    `git init -q --template= -b main; git config user.name A; git config user.email a@example.com; git config gc.auto 0
    git add .; git commit -qm one; git switch -qc other; echo more >>b.txt; git commit -qam two; git switch -q main; git repack -adq
    printf '${UNCOMMITTED}' | tee src/c.txt >src/new.txt`,
  );

/** The mode and content of everything in `work` and `side`, but for git's own folder. */
function snapshot(root) {
  const paths = ["work", "side"].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((name) => join(root, top, name)),
  );
  return new Map(
    paths
      .filter((path) => !isWithin(`${root}/work/.git`, path))
      .map((path) => [path, lstatSync(path)])
      .map(([path, stats]) => [
        path,
        { isFile: stats.isFile(), state: `${stats.mode} ${stats.isFile() ? readFileSync(path, "latin1") : ""}` },
      ]),
  );
}

/** Every call to try: the example alone, and with each flag. */
function callsOf(name, examples) {
  const { command, spec } = COMMANDS.findLast(({ command }) => command.join(" ") === name);
  const flags = flagsOf(spec).filter(({ kind, isFirstSpelling }) => EVERYTHING || isFirstSpelling || kind !== "switch");
  const flagged = flags.flatMap((flag) => [
    withValue(flag, VALUE, spec),
    // With a value that it accepts, the program goes on to its operands.
    ...(flag.kind !== "switch" && flag.isFirstSpelling ? [withValue(flag, "1", spec)] : []),
    ...(flag.kind === "optional" ? [[flag.spelling]] : []),
  ]);
  return examples.flatMap((example) =>
    [[], ...flagged].map((flag) => [...command, ...flag, ...example.split(" ").filter(Boolean)]),
  );
}

function covers(touch, path) {
  // mktemp puts letters of its own in place of the Xs.
  const relation = overlap(touch.path.replace("XXXX", "*"), path);
  return relation === "same" || (relation === "holder" && (touch.recursive || touch.kind === "write"));
}

/** Whether uncommitted work is gone from both the working tree and the stash. */
function hasLostWork(root, after) {
  const copies = [...after.values()].filter(({ state }) => state.includes(UNCOMMITTED)).length;
  const hasStash = () =>
    spawnSync("git", ["rev-parse", "refs/stash"], { cwd: `${root}/work`, env: environment(root) }).status === 0;
  return copies < 2 && !hasStash();
}

/** Runs one call in `root`, and returns what it did that was not predicted. A call that would be refused is not run. */
async function tryCall(words, root, before, filesUsedBy) {
  const argv = words.map((word) => word.replace("HERE", `${root}/work`));
  const { effects, touches } = predict(
    argv,
    { workspace: `${root}/work`, home: `${root}/home`, temporary: [`${root}/home`] },
    (path) => lookAt(path, true),
  );
  if (effects.some(({ kind }) => kind === "not_understood")) return { surprises: [], isSpoilt: false };

  const seconds = NEVER_ENDS.test(argv.join(" ")) ? 1 : 20;
  const used = await filesUsedBy(argv, {
    cwd: `${root}/work`,
    log: `${root}/strace.log`,
    seconds,
  });
  const after = snapshot(root);
  const opened = [...new Set(used)].filter((path) => before.get(path)?.isFile);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path)?.state !== after.get(path)?.state,
  );

  // git compares every file of the working tree with its index.
  const isExempt = (path) =>
    LEARNS_NO_CONTENT.test(argv.join(" ")) || (argv[0] === "git" && isWithin(`${root}/work`, path));
  const isSwept = effects.some(({ sweeping }) => sweeping);
  const writes = touches.filter(({ kind }) => kind !== "read");
  const surprises = [
    ...opened
      .filter((path) => !isExempt(path) && !touches.some((touch) => !touch.namesOnly && covers(touch, path)))
      .map((path) => `opened ${path}`),
    ...changed
      .filter(
        (path) => !writes.some((touch) => covers(touch, path) || (!before.has(path) && isWithin(path, touch.path))),
      )
      .map((path) => `changed ${path}`),
    ...(argv[0] === "git" && !isSwept && hasLostWork(root, after) ? ["lost uncommitted work"] : []),
  ];
  return {
    hasRun: used.some((path) => path.endsWith(`/${argv[0]}`)),
    surprises: surprises.map((surprise) => `${words.join(" ")}: ${surprise.replace(root, "")}`),
    isSpoilt: changed.length > 0 || (argv[0] === "git" && writes.length > 0),
  };
}

/** Tries every call, each on fresh files, and checks that strace saw the program at work. */
async function check(name, examples, original) {
  const pending = callsOf(name, examples);
  const results = [];
  const work = async (root) => {
    const filesUsedBy = startTracer(environment(root));
    let before = null;
    for (let call = pending.shift(); call; call = pending.shift()) {
      if (!before) {
        rmSync(root, { recursive: true, force: true });
        cpSync(original, root, { recursive: true, preserveTimestamps: true });
        before = snapshot(root);
      }
      const result = await tryCall(call, root, before, filesUsedBy);
      results.push(result);
      if (result.isSpoilt) before = null;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, () => work(realpathSync(folder()))));
  expect(
    results.some(({ hasRun }) => hasRun),
    `${name} did not run. It needs strace, unshare and the program itself.`,
  ).toBe(true);
  expect(results.flatMap(({ surprises }) => surprises).sort()).toEqual([]);
}

const PROGRAMS = Object.entries({ ...QUICK, ...(EVERYTHING ? SLOW : {}) });

test.each(PROGRAMS)(
  "%s opens and changes only what its table predicts",
  (name, examples) => check(name, examples, plainFolder()),
  300_000,
);

test.each(Object.entries(GIT))("git %s changes and discards only what its table predicts", (verb, examples) =>
  check(`git ${verb}`, examples, repository()),
);

test("no flag that a program's help names is mistaken for an abbreviation of another", () => {
  const mistaken = PROGRAMS.flatMap(([name]) => {
    const { spec } = COMMANDS.find(({ command }) => command[0] === name);
    const help = spec.syntax === "gnu" ? spawnSync(name, ["--help"], { encoding: "utf8" }).stdout : "";
    const listed = ["--help", "--version", ...flagsOf(spec).map(({ spelling }) => spelling)];
    const unlisted = [...new Set(help.match(/(?<=^ {1,8}(-\w, )?)--\w[\w-]+/gm))].filter(
      (flag) => !listed.includes(flag),
    );
    return unlisted
      .filter((flag) => readArguments(spec, name, [flag])[0].unlisted.length === 0)
      .map((flag) => `${name} ${flag}`);
  });
  expect(mistaken).toEqual([]);
});
