// npm, yarn, pnpm and npx.
import { readPath } from "../../base/json.ts";
import { singleQuoted } from "../../base/single-quoted.ts";
import { parentOf } from "../engine/pattern.ts";
import { type Process, pathIn, touch, within } from "../engine/process.ts";
import { installs, looks, publishes, runsDownloadedPackage } from "./packages.ts";
import { type Call, type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

/** What npx would find installed. Anything else it would download. */
const LOCAL_TOOLS = ["tsc", "tsx", "ts-node", "eslint", "prettier", "biome", "vitest", "jest", "mocha"];

function scriptsIn(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "").scripts;
  } catch {
    return undefined;
  }
}

function runPackageScript(process: Process, script: string, args: string[]): boolean {
  const manifest = process.trace.findNearest(pathIn(process, "."), "package.json");
  const scripts = manifest && scriptsIn(process.trace.loadScript(manifest));
  const quoted = args.map(singleQuoted);
  for (const step of [`pre${script}`, script, `post${script}`]) {
    const line = readPath(scripts, [step]);
    if (typeof line !== "string" || !manifest) continue;
    const text = step === script ? [line, ...quoted].join(" ") : line;
    process.interpret("shell", { text, args: [] }, { ...within(process, parentOf(manifest)), isRecipe: true });
  }
  return typeof readPath(scripts, [script]) === "string";
}

/** Runs a script of package.json. yarn and pnpm also run an installed tool of that name. */
function runScriptOrTool(manager: string, [script, ...args]: string[], process: Process): void {
  if (script === undefined || runPackageScript(process, script, args)) return;
  if (manager !== "npm" && LOCAL_TOOLS.includes(script)) process.exec([script, ...args], process);
  else process.trace.notUnderstood(`${manager} ${script}, which no package.json explains`);
}

const npx: ProgramSpec = {
  inOrder: true,
  operands: "traced",
  flags: {
    switch: "-y|--yes --no --no-install -q|--quiet -s|--silent --offline --prefer-offline",
    value: "-p|--package",
    runs: "-c|--call",
  },
  trace({ has, values, operands }, process) {
    const [command = "", ...args] = operands;
    if (LOCAL_TOOLS.includes(command) && !has("-p"))
      process.exec([command, ...args.filter((arg) => arg !== "--")], process);
    else runsDownloadedPackage(values("-p"), operands, process);
  },
};

const INSTALL_FLAGS: Flags = {
  switch: `-D|--save-dev|--dev -P|--save-prod -O|--save-optional -E|--save-exact|--exact -S|--save --save-peer --prod
    --production -f|--force --audit --fund --package-lock --package-lock-only --lockfile-only
    --frozen-lockfile --immutable --dry-run --latest`,
  value: "--omit --include --registry --tag --audit-level",
};

const LIST_FLAGS: Flags = { switch: "-a|--all -l|--long -p|--parseable --prod --dev", value: "--depth --omit" };

/** The subcommands that all three managers have. */
const sharedSubcommands = (flags: Flags): Programs => ({
  ...named("i install ci add update upgrade up audit outdated view info", {
    ...installs(flags, INSTALL_FLAGS),
    negates: true,
  }),
  ...named(
    "publish unpublish deprecate owner",
    publishes(flags, { switch: "--dry-run --provenance", value: "--access --tag --otp --registry" }),
  ),
  ...named("ls list root prefix why help", looks(flags, LIST_FLAGS)),
  // With an operand, it changes the package's version and runs its scripts.
  version: {
    ...looks(flags, { switch: "--no-git-tag-version" }),
    trace({ operands }, process) {
      if (operands.length === 0) return;
      runPackageScript(process, "version", []);
      touch(process, "write", "package.json");
    },
  },
  ...named("dlx create", {
    ...npx,
    trace: ({ values, operands }, process) => runsDownloadedPackage(values("-p"), operands, process),
  }),
  exec: npx,
  init: {
    operands: "value",
    flags: { switch: "-y|--yes -f|--force", value: "--scope" },
    trace: ({ operands }, process) =>
      operands.length > 0 ? runsDownloadedPackage([], operands, process) : touch(process, "write", "package.json"),
  },
});

const NPM_FLAGS: Flags = {
  switch: `-s|--silent -q|--quiet -d|--verbose -g|--global -v --json --if-present --ignore-scripts --foreground-scripts
    --offline --prefer-offline --color --progress --legacy-peer-deps`,
  value: "--loglevel",
  names: "-w|--workspace",
  folder: "--prefix|-C",
};

/** npm keeps the flags before `--` for itself. It only puts these into the script's environment. */
const NPM_SCRIPT_FLAGS: Flags = { switch: "--run --fix --ci --runInBand", optional: "--watch --watchAll --coverage" };

/** Runs a script in each workspace that -w names by its folder, or else here. */
function traceNpmScript({ values, operands }: Call, process: Process): void {
  const [verb = "", ...rest] = operands;
  const command = ["run", "run-script"].includes(verb) ? rest : operands.with(0, verb === "t" ? "test" : verb);
  const workspaces = values("-w");
  // Any other word is a command of npm's own, even if a script has that name.
  if (!/^(run|run-script|t|test|start|stop|restart)$/.test(verb)) process.trace.notUnderstood(`npm ${verb}`);
  else if (workspaces.length === 0) runScriptOrTool("npm", command, process);
  for (const folder of workspaces) {
    if (process.trace.exists(pathIn(process, `${folder}/package.json`)))
      runScriptOrTool("npm", command, within(process, folder));
    else process.trace.notUnderstood(`the workspace ${folder}; name it by its folder`);
  }
}

const npm: ProgramSpec = {
  isTool: true,
  negates: true,
  operands: "value",
  flags: NPM_FLAGS,
  subcommands: { ...sharedSubcommands(NPM_FLAGS), show: installs(NPM_FLAGS) },
  otherwise: {
    negates: true,
    operands: "traced",
    flags: [NPM_FLAGS, NPM_SCRIPT_FLAGS],
    trace: (call, process) => (call.operands.length > 0 ? traceNpmScript(call, process) : undefined),
  },
};

/** yarn and pnpm pass everything after the script's name on to the script. */
function scriptRunner(manager: string, flags: Flags): ProgramSpec {
  const script: ProgramSpec = {
    inOrder: true,
    operands: "traced",
    flags,
    trace({ has, operands, name }, process) {
      const command = operands.filter((word) => word !== "--");
      if (name === "yarn" && command.length === 0 && !has("-v")) process.exec(["yarn", "install"], process);
      else
        runScriptOrTool(manager, manager === "pnpm" && command[0] === "t" ? command.with(0, "test") : command, process);
    },
  };
  return {
    isTool: true,
    operands: "value",
    flags,
    subcommands: { ...sharedSubcommands(flags), ...named("run run-script", script) },
    otherwise: script,
  };
}

export const NODE_PACKAGES: Programs = {
  npm,
  npx,
  yarn: scriptRunner("yarn", {
    switch: "-s|--silent --verbose -v --json --offline --prefer-offline --ignore-scripts --non-interactive",
    folder: "--cwd",
  }),
  pnpm: scriptRunner("pnpm", {
    switch:
      "-s|--silent -g|--global -v --json --if-present --offline --prefer-offline --ignore-scripts --stream --sequential",
    value: "--loglevel --reporter",
    folder: "-C|--dir|--prefix",
  }),
};
