// git itself, its settings, and the subcommands that reach another repository.

import { UNKNOWN_TEXT } from "../../engine/pattern.ts";
import { type Process, touch, within } from "../../engine/process.ts";
import { type Call, type Flags, joinTables, named, type ProgramSpec, type Programs } from "../spec.ts";
import { type GitCommand, gitCommand } from "./command.ts";
import { HISTORY, MERGE_FLAGS } from "./history.ts";
import { QUERIES } from "./queries.ts";
import { traceConfigChange, traceTransfer } from "./remotes.ts";
import { WORKING_TREE } from "./working-tree.ts";

const HARMLESS_SETTING =
  /^(user\.(name|email)|init\.defaultbranch|color\.|advice\.|core\.(autocrlf|quotepath)|commit\.gpgsign|pull\.rebase)/i;

/** For one call, these only switch a pager or an editor off. */
const NO_HELPER = /^(core\.(pager|editor)|sequence\.editor)=(cat|true|:)?$/;

function changeSetting(call: Call, process: Process): void {
  const { name, has, values, operands } = call;
  const isHarmless = HARMLESS_SETTING.test(operands[0] ?? "") && !has("--rename-section") && !name.endsWith("-section");
  for (const path of values("--file")) touch(process, "write", path);
  if (has("--global --system")) touch(process, "write", `${process.trace.paths.home}/.gitconfig`);
  else if (!isHarmless) traceConfigChange(call, process);
}

const configQuery: ProgramSpec = {
  syntax: "gnu",
  inOrder: true,
  operands: "text",
  flags: {
    switch: `--global --system --local --worktree -l|--list --get|--get-all|--get-regexp|--get-urlmatch --add
      --replace-all --unset|--unset-all|--remove-section --rename-section --bool --int --path -z|--null --name-only
      --show-origin --show-scope --includes`,
    value: "-t|--type",
    text: "--default",
    reads: "-f|--file",
  },
};

const config: ProgramSpec = {
  operands: "value",
  subcommands: {
    ...named("get list", configQuery),
    ...named("set unset edit rename-section remove-section", { ...configQuery, trace: changeSetting }),
  },
  otherwise: {
    ...configQuery,
    trace(call, process) {
      const { has, operands } = call;
      const sets =
        !has("--list --get") && (operands.length > 1 || operands.some((word) => word.startsWith(UNKNOWN_TEXT)));
      if (sets || has("--unset")) changeSetting(call, process);
    },
  },
};

const TRANSFER: Flags = {
  switch: "-4|--ipv4 -6|--ipv6",
  value: "--depth --shallow-since -j|--jobs",
  optional: "--recurse-submodules",
};
const PROGRESS: Flags = { switch: "-v|--verbose -q|--quiet --progress" };
const FETCH: Flags = {
  switch: "--all -a|--append -f|--force -t|--tags -p|--prune --dry-run --unshallow --set-upstream",
  value: "--deepen",
  runs: "--upload-pack",
};

/** A refspec that starts with `+`, or --force, lets a fetch overwrite a local branch. */
const overwritesBranch = ({ has, operands }: Call) =>
  operands.slice(1).some((refspec) => /:(?!refs\/remotes\/)/.test(refspec) && (has("-f") || refspec.startsWith("+")));

const remoteQuery: ProgramSpec = { operands: "text", flags: { switch: "-v|--verbose -n --push --all" } };

const transfer = (command: GitCommand) => gitCommand({ ...command, before: traceTransfer });

const REMOTES: Programs = {
  push: transfer({
    operands: "value",
    flags: [
      PROGRESS,
      {
        switch: `--all --mirror -d|--delete --tags --follow-tags -n|--dry-run --porcelain -f|--force --force-if-includes
          -u|--set-upstream --prune --no-verify --verify --atomic`,
        optional: "--force-with-lease --signed",
        text: "-o|--push-option",
        runs: "--receive-pack|--exec",
      },
    ],
    hooks: "pre-push",
  }),
  fetch: transfer({
    operands: "value",
    flags: [PROGRESS, TRANSFER, FETCH, { switch: "-P|--prune-tags -m|--multiple", value: "--filter" }],
    discards: overwritesBranch,
  }),
  pull: transfer({
    operands: "value",
    flags: [TRANSFER, FETCH, MERGE_FLAGS, { optional: "-r|--rebase" }],
    hooks: "post-merge",
    discards: overwritesBranch,
  }),
  clone: transfer({
    operands: "value",
    lastOperand: "write",
    flags: [
      PROGRESS,
      TRANSFER,
      {
        switch:
          "-n|--no-checkout --bare --mirror -l|--local --recursive --single-branch --tags --shallow-submodules --sparse",
        value: "--filter",
        text: "-o|--origin -b|--branch",
        runs: "-u|--upload-pack -c|--config --template",
      },
    ],
  }),
  "ls-remote": transfer({
    operands: "value",
    flags: {
      switch: "-q|--quiet -t|--tags -h|--heads --refs --symref --get-url --exit-code",
      value: "--sort",
      runs: "--upload-pack",
    },
  }),
  remote: {
    operands: "value",
    flags: { switch: "-v|--verbose" },
    subcommands: {
      ...named("show get-url", remoteQuery),
      ...named("add rename remove rm set-url set-head set-branches prune update", {
        before: traceConfigChange,
        operands: "value",
        flags: { switch: "-f|--fetch --push --add -d|--delete -a|--auto -p|--prune", text: "-t|--track -m|--master" },
      }),
    },
  },
  submodule: {
    operands: "value",
    flags: { switch: "-q|--quiet" },
    subcommands: {
      status: gitCommand({ operands: "names", flags: { switch: "--cached --recursive" } }),
      update: gitCommand({
        effect: "fetch",
        operands: "names",
        flags: {
          switch: "--init --recursive --remote -f|--force --checkout --merge --rebase",
          value: "--depth -j|--jobs",
        },
        rewritesFiles: true,
        discards: ({ has }) => has("-f"),
      }),
      deinit: gitCommand({
        operands: "names",
        flags: { switch: "-f|--force --all" },
        rewritesFiles: true,
        discards: ({ has }) => has("-f"),
      }),
    },
  },
};

const init = gitCommand({
  operands: "traced",
  flags: { switch: "--bare -q|--quiet", value: "--object-format", text: "-b|--initial-branch", runs: "--template" },
  trace({ has, operands: [folder = "."] }, process) {
    touch(within(process, folder), "write", has("--bare") ? "." : ".git", { keepsContent: true });
  },
});

export const GIT: Programs = {
  git: {
    operands: "value",
    flags: {
      switch: "-P|--no-pager --no-optional-locks --no-replace-objects --literal-pathspecs -v",
      text: "-c",
      folder: "-C --work-tree",
      runs: "--git-dir --config-env",
    },
    subcommands: joinTables(QUERIES, WORKING_TREE, HISTORY, REMOTES, { config, init }),
    trace({ values }, { trace }) {
      if (values("-c").some((setting) => !HARMLESS_SETTING.test(setting) && !NO_HELPER.test(setting)))
        trace.notUnderstood("git with a setting that can run programs");
    },
  },
};
