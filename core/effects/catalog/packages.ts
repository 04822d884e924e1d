// Package managers. Most of what they do is one of three things: install, publish, or look at what is installed.

import { HOST_BINARIES } from "../../hosts/index.ts";
import { type Process, touch } from "../engine/process.ts";
import { downloadOf, traceInstall } from "./package-sources.ts";
import { screen } from "./screen.ts";
import { serviceOf } from "./services.ts";
import { commandLine, type Flags, joinTables, named, type ProgramSpec, type Programs } from "./spec.ts";

export const looks = (...flags: Flags[]): ProgramSpec => ({ operands: "value", flags });
export const publishes = (...flags: Flags[]): ProgramSpec => ({
  ...looks(...flags),
  before(call, process) {
    const details = call.has("--dry-run") ? { harmlessIfConfined: true as const } : serviceOf(call, process);
    process.trace.add("remote_write", commandLine(call), details);
  },
});
export const installs = (...flags: Flags[]): ProgramSpec => ({
  ...looks(...flags),
  trace: (call, process) =>
    traceInstall(call, `${commandLine(call)}, which downloads packages and may run them`, process),
});

/** Packages whose command has another name than the last part of their own. */
const COMMANDS = new Map(
  Object.entries({
    "claude-code": "claude",
    "gemini-cli": "gemini",
    "opencode-ai": "opencode",
    "qwen-code": "qwen",
    "aider-chat": "aider",
  }),
);

/** Downloads a package and runs its command. Skillguard and the agent hosts are still judged as themselves. */
export function runsDownloadedPackage(packages: string[], [first = "", ...args]: string[], process: Process): void {
  const name = first.replace(/^@[^/]+\//, "").replace(/[@=].*/s, "");
  const command = COMMANDS.get(name) ?? name;
  process.trace.add("fetch", `the package ${packages[0] ?? first}, to run it`, downloadOf([...packages, first]));
  if (process.trace.paths.confined || command === "skillguard" || HOST_BINARIES.includes(command))
    process.exec([command, ...args], process);
  else for (const word of [first, ...args]) screen(process, word, { followLinks: true });
}

const downloadsAndRuns: ProgramSpec = {
  inOrder: true,
  operands: "traced",
  flags: { switch: "-q|--quiet", value: "--from|--spec --with -p|--python" },
  trace: ({ values, operands }, process) => runsDownloadedPackage(values("--from"), operands, process),
};

const manager = (flags: Flags, ...subcommands: Programs[]): ProgramSpec => ({
  isTool: true,
  operands: "value",
  flags,
  subcommands: joinTables(...subcommands),
});

const PIP: Flags = {
  switch: "-q|--quiet -v|--verbose -V --no-cache-dir --disable-pip-version-check --no-color --no-input --isolated",
};

const PIP_SUBCOMMANDS: Programs = {
  ...named(
    "install download sync",
    installs(PIP, {
      switch: `-U|--upgrade --user --system --pre --no-deps --no-index --force-reinstall -I|--ignore-installed
        --no-build-isolation --break-system-packages --require-hashes --dry-run --prefer-binary`,
      value: "-i|--index-url --extra-index-url -f|--find-links --trusted-host --only-binary --no-binary --timeout",
      names: "-e|--editable",
      reads: "-r|--requirement -c|--constraint",
      writes: "-t|--target -d|--dest --prefix",
    }),
  ),
  list: looks(PIP, {
    switch: "-o|--outdated -u|--uptodate -e|--editable -l|--local --user --not-required --exclude-editable",
    value: "--format --exclude",
  }),
  show: looks(PIP, { switch: "-f|--files" }),
  freeze: looks(PIP, {
    switch: "--all -l|--local --user --exclude-editable",
    value: "--exclude",
    reads: "-r|--requirement",
  }),
  ...named("check help", looks(PIP)),
};

const UV: Flags = { switch: "-q|--quiet -v|--verbose -V --offline --no-cache", folder: "--directory" };
const UV_PROJECT: Flags = {
  switch: "--frozen --locked --no-sync --dev --no-dev --all-extras --all-groups --active --no-project",
  value: "--extra --group",
};

const runsCommand = (...flags: Flags[]): ProgramSpec => ({
  inOrder: true,
  operands: "command",
  flags,
  trace: ({ operands }, process) => process.exec(operands, process),
});

const CARGO: Flags = { switch: "-q|--quiet -v|--verbose -V --locked --offline --frozen", value: "--color" };

const cargoCheck = looks(CARGO, {
  switch: `--workspace --all --all-targets --all-features --no-default-features --lib --bins --tests --examples
    --benches -r|--release --keep-going`,
  value: "-p|--package --exclude --bin --test --example -F|--features --target --profile -j|--jobs --message-format",
  reads: "--manifest-path",
  writes: "--target-dir",
  runs: "--config",
});

const GO_BUILD: Flags = {
  switch: "-a -n -v -x -race|--race -trimpath -cover",
  optional: "-buildvcs",
  value: "-p -tags|--tags -mod -buildmode",
  folder: "-C",
  runs: "-toolexec|--toolexec -vettool|--vettool",
};

const goCommand = (...flags: Flags[]): ProgramSpec => ({ syntax: "words", operands: "names", flags });

const go = manager(
  {},
  {
    build: {
      ...goCommand(GO_BUILD, { writes: "-o", text: "-ldflags -gcflags" }),
      // Of the linker's and the compiler's own flags, only these name no program.
      trace({ values }, { trace }) {
        if (values("-ldflags -gcflags").some((flags) => /(^|[\s='"])-(?![swXNlm]\b)/.test(flags)))
          trace.notUnderstood("go build with flags for its linker or compiler");
      },
    },
    vet: goCommand(GO_BUILD, { switch: "-json -all" }),
    fmt: {
      ...goCommand({ switch: "-n -x" }),
      trace({ operands }, process) {
        for (const path of operands)
          touch(process, "write", path.replace(/\/?\.\.\.$/, "") || ".", { keepsContent: true });
      },
    },
    list: goCommand(GO_BUILD, { switch: "-m -u -e -deps -test -versions", optional: "-json", text: "-f" }),
    ...named("version help", goCommand({ switch: "-m" })),
    ...named("get install", { ...installs(GO_BUILD, { switch: "-u -t -d" }), syntax: "words" }),
  },
);

/** A manager of the system's packages, or of a language's. All of its subcommands take the same flags. */
const simpleManager = (flags: Flags, installing: string, looking: string, ...more: Programs[]) =>
  manager(flags, named(installing, installs(flags)), named(looking, looks(flags)), ...more);

const APT: Flags = {
  switch: `-y|--yes|--assume-yes -q|--quiet -f|--fix-broken -s|--dry-run -a|--all-versions --no-install-recommends
    --installed --upgradable --only-upgrade --reinstall --fix-missing`,
  value: "-t|--target-release",
  runs: "-o|--option -c|--config-file",
};

export const PACKAGES: Programs = {
  go,
  pip: manager(PIP, PIP_SUBCOMMANDS),
  pipx: simpleManager({ switch: "-q|--quiet -f|--force --short --json --include-deps" }, "install upgrade", "list", {
    run: downloadsAndRuns,
  }),
  uv: manager(UV, named("add sync", installs(UV, UV_PROJECT, { switch: "-U|--upgrade", reads: "-r|--requirements" })), {
    run: runsCommand(UV, UV_PROJECT),
    pip: { operands: "value", subcommands: PIP_SUBCOMMANDS },
    tool: { operands: "value", subcommands: { run: downloadsAndRuns, install: installs(UV), list: looks(UV) } },
    publish: publishes(UV),
    ...named("version help", looks(UV)),
  }),
  uvx: downloadsAndRuns,
  poetry: simpleManager(
    {
      switch:
        "-q|--quiet -v|--verbose -n|--no-interaction --no-root --no-ansi -D|--dev --tree --lock --all-extras -s|--short",
      value: "-G|--group --with --without --only -E|--extras",
    },
    "install add update sync",
    "show list check version help",
    { run: runsCommand(), publish: publishes({ switch: "--build --dry-run", value: "-r|--repository" }) },
  ),
  twine: manager(
    {},
    {
      check: { operands: "read", flags: { switch: "--strict" } },
      upload: {
        ...publishes({
          switch: "--skip-existing --non-interactive --verbose",
          value: "-r|--repository --repository-url -u|--username",
          text: "-p|--password",
        }),
        operands: "read",
      },
    },
  ),
  conda: simpleManager(
    {
      switch: "-y|--yes -q|--quiet --json -e|--export --explicit",
      value: "-n|--name -c|--channel",
      names: "-p|--prefix",
      reads: "--file",
    },
    "install update upgrade create info",
    "list",
  ),
  gem: simpleManager(
    { switch: "-l|--local -a|--all -i|--installed -N|--no-document --user-install", maybe: "-v" },
    "install update outdated info",
    "list check help",
    named("push owner", publishes()),
  ),
  cargo: manager(
    CARGO,
    named(
      "install add update info audit",
      installs(CARGO, {
        switch: "--dev --build --force --optional --no-default-features",
        value: "-F|--features -p|--package --git --vers --precise",
        names: "--path",
      }),
    ),
    named("publish owner", publishes(CARGO, { switch: "--dry-run --allow-dirty", value: "-p|--package" })),
    named("version help", looks(CARGO)),
    { check: cargoCheck },
  ),
  brew: simpleManager(
    { switch: "--cask --formula --versions -q|--quiet -v|--verbose -1", optional: "--json" },
    "install update upgrade outdated info",
    "list ls help",
  ),
  ...named("apt apt-get", simpleManager(APT, "install update upgrade download", "list show check help")),
  ...named(
    "dnf yum",
    simpleManager(
      { switch: "-y|--assumeyes -q|--quiet --installed" },
      "install update upgrade info",
      "list check help",
    ),
  ),
  apk: simpleManager(
    { switch: "--no-cache -U|--update-cache -q|--quiet -I|--installed" },
    "add update upgrade info",
    "list version",
  ),
};
