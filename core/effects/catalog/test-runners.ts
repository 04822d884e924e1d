// Test runners. Each runs its set-up files, and the tests that are named or else all that it finds.
import { isGlob } from "../engine/pattern.ts";
import { type Language, type Process, pathIn, touch } from "../engine/process.ts";
import type { Flags, ProgramSpec, Programs } from "./spec.ts";

interface Conventions {
  language: Language;
  isTest: RegExp;
  setUp: string[];
}

const PYTHON: Conventions = {
  language: "python",
  isTest: /\/(test[^/]*|[^/]*_test|conftest)\.py$/,
  setUp: ["conftest.py", "tests/conftest.py"],
};

const JAVASCRIPT: Conventions = {
  language: "javascript",
  isTest: /\.(test|spec)\.[cm]?[jt]sx?$/,
  setUp: ["vitest.config", "vite.config", "jest.config"].flatMap((stem) =>
    ["js", "mjs", "ts"].map((ending) => `${stem}.${ending}`),
  ),
};

function runTests({ language, isTest, setUp }: Conventions, operands: string[], outer: Process): void {
  const process = { ...outer, trustsPackages: true };
  const { trace } = process;
  const given = operands.map((operand) => pathIn(process, operand.split("::")[0] ?? ""));
  const isThere = (path: string) =>
    !isGlob(path) && (trace.disk.writtenAt(path) !== undefined || trace.disk.look(path, "place")?.kind !== "missing");
  const places = given.length > 0 && given.every(isThere) ? given : [pathIn(process, ".")];
  for (const path of [...given, ...places]) touch(process, "read", path, { namesOnly: true });
  // Tests are read only to prove them harmless, which the sandbox makes needless.
  if (trace.paths.confined) return;

  const tests = places.flatMap((place) =>
    /\.\w+$/.test(place) ? [place] : trace.filesIn(place, 5).filter((file) => isTest.test(file)),
  );
  for (const path of new Set([...setUp.map((file) => pathIn(process, file)), ...tests])) {
    const text = trace.loadScript(path, { optional: true });
    if (text !== undefined) process.interpret(language, { text, path, args: [] }, process);
  }
}

export const runJavaScriptTests = (operands: string[], process: Process) => runTests(JAVASCRIPT, operands, process);

/** `setUpFlags` name further files that the runner loads before the tests. */
function javaScriptRunner(flags: Flags, setUpFlags: string): ProgramSpec {
  return {
    isTool: true,
    negates: true,
    operands: "value",
    flags,
    trace({ values, operands }, process) {
      const setUp = [...JAVASCRIPT.setUp, ...values(setUpFlags).filter((file) => !file.endsWith(".json"))];
      const filters = operands.filter((operand) => !["run", "watch", "list", "related"].includes(operand));
      runTests({ ...JAVASCRIPT, setUp }, filters, process);
      for (const folder of values("--dir --rootDir")) runTests(JAVASCRIPT, [folder], process);
    },
  };
}

const pytest: ProgramSpec = {
  isTool: true,
  responseFiles: true,
  operands: "value",
  flags: {
    // Even with --help, pytest loads conftest.py.
    switch: `-h|--help -V|--version -q|--quiet -v|--verbose -x|--exitfirst -s -l|--showlocals --lf|--last-failed
      --ff|--failed-first --nf|--new-first --sw|--stepwise --co|--collect-only --no-header --no-summary --full-trace
      --disable-warnings|--disable-pytest-warnings --strict-markers --strict-config --cache-clear --fixtures --markers
      --setup-show --runxfail --continue-on-collection-errors --doctest-modules --no-cov --cov-branch --cov-append
      --benchmark-only --benchmark-skip --benchmark-disable --snapshot-update --reuse-db --create-db`,
    maybe: "--cov",
    value: `-r -n|--numprocesses --dist -p -o|--override-ini -W|--pythonwarnings --tb --maxfail --durations
      --durations-min --capture --show-capture --color --log-level --log-cli-level --import-mode --asyncio-mode
      --timeout --timeout-method --reruns --count --cov-report --cov-fail-under`,
    text: "-k -m --deselect --ignore --ignore-glob",
    names: "--rootdir",
    reads: "-c|--config-file --cov-config",
    writes: "--junitxml|--junit-xml --html --log-file",
  },
  trace({ values, operands }, process) {
    const loadsPlugin = values("-p").some((plugin) => !plugin.startsWith("no:"));
    if (
      loadsPlugin ||
      values("-o").some((setting) => !/^(addopts=$|log_|asyncio_|filterwarnings=|timeout)/.test(setting))
    )
      process.trace.notUnderstood("pytest with a plugin or a setting that can change what it runs");
    for (const [, path] of values("--cov-report").map((report) => report.split(":")))
      if (path && path !== "skip-covered") touch(process, "write", path);
    runTests(PYTHON, operands, process);
  },
};

const unittest: ProgramSpec = {
  isTool: true,
  operands: "value",
  flags: {
    switch: "-v|--verbose -q|--quiet -f|--failfast -b|--buffer -c|--catch --locals",
    value: "--durations",
    text: "-k -p|--pattern",
    names: "-s|--start-directory -t|--top-level-directory",
  },
  trace({ values, operands }, process) {
    if (values("-p").some((pattern) => !PYTHON.isTest.test(`/${pattern}`)))
      process.trace.notUnderstood("unittest with a pattern for files that are not named as tests");
    runTests(PYTHON, [...operands.filter((operand) => operand !== "discover"), ...values("-s")], process);
  },
};

const vitest = javaScriptRunner(
  {
    switch: `--run -w -u|--update --globals --dom --isolate --color --cache --passWithNoTests --allowOnly --logHeapUsage
      --hideSkippedTests --disableConsoleIntercept --file-parallelism|--fileParallelism --threads --typecheck
      --sequence.shuffle --typecheck.only --expandSnapshotDiff --printConsoleTrace --detectAsyncLeaks --clearScreen -v`,
    optional: "--watch --coverage --coverage.enabled --silent",
    maybe: "--changed",
    value: `--reporter --project --environment --pool --mode --shard --bail --retry --maxWorkers --minWorkers
      --maxConcurrency --testTimeout|--test-timeout --hookTimeout --teardownTimeout --slowTestThreshold
      --coverage.provider --coverage.reporter`,
    text: "-t|--testNamePattern --exclude --coverage.include --coverage.exclude",
    reads: "-c|--config",
    writes: "--outputFile",
    folder: "-r|--root",
    names: "--dir",
  },
  "--config --reporter --environment",
);

export const TEST_RUNNERS: Programs = {
  pytest,
  unittest,
  vitest,
  jest: javaScriptRunner(
    {
      switch: `-i|--runInBand -u|--updateSnapshot -o|--onlyChanged -e|--expand --ci --json --cache --colors --color
        --forceExit --detectOpenHandles --passWithNoTests --listTests --showConfig --runTestsByPath --findRelatedTests
        --logHeapUsage --noStackTrace --watchman -v`,
      optional: "--watch --watchAll --coverage|--collectCoverage --silent --verbose -b|--bail",
      value: `-w|--maxWorkers --testTimeout --env|--testEnvironment --reporters --coverageReporters --selectProjects
        --shard --changedSince`,
      text: `-t|--testNamePattern --testPathPattern|--testPathPatterns --testPathIgnorePatterns --collectCoverageFrom`,
      reads: "-c|--config",
      writes: "--outputFile --coverageDirectory",
      names: "--rootDir",
    },
    "--config --reporters --env",
  ),
  mocha: javaScriptRunner(
    {
      switch: `--recursive --exit -b|--bail -i|--invert -p|--parallel -c|--color|--colors --check-leaks --forbid-only
        --full-trace --throw-deprecation -w|--watch`,
      value: "-R|--reporter -t|--timeout -s|--slow -u|--ui -j|--jobs --retries --extension",
      text: "-g|--grep -f|--fgrep --ignore|--exclude",
      reads: "--config -r|--require --file",
    },
    "--config --require --file --reporter",
  ),
};
