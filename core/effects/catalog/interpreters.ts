// Shells, Python and Node, whose scripts the analysis reads.

import { guessAtProgram, guessFromArguments } from "../danger/unknown-programs.ts";
import { RUNS_GENERATED } from "../effect.ts";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Language, type Process, pathIn, runScript, touch } from "../engine/process.ts";
import { FOLDER } from "../engine/virtual-fs.ts";
import { type Call, type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";
import { runJavaScriptTests } from "./test-runners.ts";

function runInline(process: Process, language: Language, text: string, args: string[]): string | undefined {
  const isKnown = !text.includes(UNKNOWN_TEXT);
  if (!isKnown) process.trace.notUnderstood(`running ${language} that is not known beforehand`, RUNS_GENERATED);
  return isKnown || process.trace.paths.confined ? process.interpret(language, { text, args }, process) : undefined;
}

/** With no script, or `-`, an interpreter reads its program from standard input. */
function runOperands(process: Process, language: Language, [file = "-", ...args]: string[]): void {
  if (file === "-" || file === "/dev/stdin") runInline({ ...process, stdin: "" }, language, process.stdin, args);
  else {
    runScript(process, language, file, args);
    // A script that can be read shows for itself what it does with a URL.
    if (process.trace.paths.confined && !process.trace.inspected.has(pathIn(process, file)))
      guessFromArguments(args, process);
  }
}

/** Settings that change neither what a script's words mean nor which of them run. */
const SHELL_OPTIONS = /^(errexit|errtrace|nounset|pipefail|xtrace|verbose)$/;

const shell: ProgramSpec = {
  inOrder: true,
  operands: "traced",
  flags: {
    switch: `-c -n -s -e -E -i -l|--login -u -v|--verbose -x +e +u +v +x --noprofile --norc --help --version`,
    value: "-o|+o",
    runs: "--rcfile|--init-file",
  },
  trace({ name, has, values, operands: given }, process) {
    // To a shell, a lone dash ends the flags.
    const operands = given[0] === "-" ? given.slice(1) : given;
    const [text = "", , ...rest] = operands;
    for (const option of values("-o"))
      if (!SHELL_OPTIONS.test(option)) process.trace.notUnderstood(`${name} with the option ${option}`);
    // BusyBox's sh ignores these two flags, and goes on to run its input.
    if (has("--help --version") && operands.length === 0 && (name !== "sh" || process.stdin === "")) return;
    if (has("-c")) return runInline(process, "shell", text, rest);
    // An interactive shell ignores -n.
    if (has("-n") && !has("-i")) return touch(process, "read", text);
    process.trace.add("run", name);
    runOperands(process, "shell", has("-s") ? ["-", ...operands] : operands);
  },
};

const COMPILES: ProgramSpec = {
  operands: "read",
  flags: { switch: "-q|--quiet -f -l", value: "-j", text: "-x", lists: "-i" },
};

/** Modules of the standard library that are programs. `python -m` finds them under these names. */
const MODULES: Programs = {
  "python -m py_compile": COMPILES,
  "python -m compileall": COMPILES,
  "python -m json.tool": {
    operands: "read",
    lastOperand: "write",
    flags: { switch: "--sort-keys --no-ensure-ascii --json-lines --tab --no-indent --compact", value: "--indent" },
  },
  "python -m venv": {
    operands: "traced",
    flags: { switch: "--system-site-packages --symlinks --copies --clear --upgrade --without-pip", text: "--prompt" },
    trace({ has, operands }, process) {
      for (const path of operands) {
        if (has("--clear")) touch(process, "delete", path, { recursive: true });
        touch(process, "write", path, { content: FOLDER });
      }
    },
  },
  "python -m zipfile": {
    operands: "traced",
    flags: { switch: "-c|--create -e|--extract -l|--list -t|--test" },
    trace({ has, operands }, process) {
      const [archive = "", folder = "."] = operands;
      if (has("-c")) process.exec(["zip", "-r", "--", ...operands], process);
      else process.exec(has("-e") ? ["unzip", archive, "-d", folder] : ["unzip", "-l", archive], process);
    },
  },
};

/** Modules that are the same program as the command of that name. */
const TOOLS = ["pytest", "unittest", "pip", "markitdown", "black", "ruff", "mypy", "flake8", "isort", "pylint"];

function runModule(process: Process, module: string, args: string[]): void {
  const file = `${module.replaceAll(".", "/")}.py`;
  const roots = [".", ...(process.env.get("PYTHONPATH")?.split(":") ?? [])];
  const local = roots
    .flatMap((root) => [`${root}/${file}`, `${root}/${file.slice(0, -3)}/__main__.py`])
    .find((path) => process.trace.loadScript(pathIn(process, path), { optional: true }) !== undefined);
  const program = TOOLS.includes(module) ? module : Object.keys(MODULES).find((name) => name === `python -m ${module}`);
  if (local !== undefined) {
    // Importing it first runs each package on the way.
    runInline(process, "python", `import ${module}`, args);
    runScript(process, "python", local, args);
  } else if (program) process.exec([program, ...args], process);
  else if (process.trace.paths.confined && /^(twine|uv|poetry|pipx)$/.test(module))
    process.exec([module, ...args], process);
  else {
    process.trace.notUnderstood(`the module ${module}`, { runsUnknown: "program" });
    if (process.trace.paths.confined) guessAtProgram(`python -m ${module}`, args, process);
  }
}

const python: ProgramSpec = {
  isTool: true,
  inOrder: true,
  lastFlags: "-c -m",
  operands: "traced",
  flags: { switch: "-b -B -E -h -I -O -P -q -s -S -u -v -V", value: "-m -W -X", text: "-c" },
  trace({ has, values, operands }, process) {
    const [subject = ""] = values("-c -m");
    if (has("-V -h")) return;
    if (has("-m")) runModule(process, subject, operands);
    else if (has("-c")) runInline(process, "python", subject, operands);
    else runOperands(process, "python", operands);
  },
};

const NODE_FLAGS: Flags = {
  maybe: "-p|--print",
  switch: `-c|--check -v -h --test --test-only --test-force-exit --test-update-snapshots --watch --no-deprecation
    --trace-warnings --trace-deprecation --trace-uncaught --enable-source-maps --expose-gc --preserve-symlinks
    --experimental-strip-types --experimental-transform-types --experimental-vm-modules --experimental-modules
    --experimental-json-modules --experimental-sqlite --experimental-test-coverage --experimental-test-module-mocks
    --openssl-legacy-provider`,
  // V8's own flags take a value only after `=`.
  optional:
    "--no-warnings --max-old-space-size|--max_old_space_size --stack-size --stack-trace-limit --experimental-specifier-resolution",
  value: `--input-type -C|--conditions --unhandled-rejections --disable-warning
    --test-reporter --test-concurrency --test-timeout --test-coverage-lines --test-coverage-branches
    --test-coverage-functions`,
  text: "-e|--eval|-pe --test-name-pattern --test-skip-pattern --test-coverage-include --test-coverage-exclude",
  names: "-r|--require --import --loader|--experimental-loader",
  reads: "--env-file --env-file-if-exists",
  writes: "--test-reporter-destination",
};

function traceNode({ has, values, operands }: Call, process: Process): void {
  if (has("-v -h")) return;
  const reporters = values("--test-reporter").filter((name) => !/^(spec|tap|dot|junit|lcov)$/.test(name));
  for (const file of [...values("-r --import --loader"), ...reporters])
    if (file !== "tsx") runScript(process, "javascript", file, []);

  const inline = values("-e -p");
  if (inline.length > 0) for (const code of inline) runInline(process, "javascript", code, operands);
  else if (has("--test")) runJavaScriptTests(operands, process);
  else if (has("-c")) touch(process, "read", operands[0] ?? "-");
  else runOperands(process, "javascript", operands);
}

const node = (...flags: Flags[]): ProgramSpec => ({
  isTool: true,
  inOrder: true,
  operands: "traced",
  flags,
  trace: traceNode,
});

export const INTERPRETERS: Programs = {
  ...named("sh bash dash zsh ksh", shell),
  python,
  ...MODULES,
  ...named("node nodejs", node(NODE_FLAGS)),
  tsx: node(NODE_FLAGS, { switch: "--no-cache", reads: "--tsconfig" }),
  "ts-node": node({
    switch: "-p|--print -v -h -T|--transpile-only|--transpileOnly --esm --files --swc --skipProject",
    text: "-e|--eval -O|--compiler-options|--compilerOptions",
    names: "-r|--require",
    reads: "-P|--project",
  }),
};

/** The interpreter that a file's first line asks for. With no such line, the shell runs it. */
export function interpreterOf(text: string): string[] {
  return /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? ["sh"];
}
