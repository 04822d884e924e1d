// git's subcommands that change the index and the working tree.

import { isExact, isGlob, UNKNOWN_TEXT } from "../../engine/pattern.ts";
import { type Process, pathIn, touch } from "../../engine/process.ts";
import { FOLDER } from "../../engine/virtual-fs.ts";
import { transferOperands } from "../files.ts";
import { isThere } from "../screen.ts";
import { type Call, type Flags, named, type Programs } from "../spec.ts";
import { gitCommand, hasBranch, isOneFile, readOperands, restorePaths } from "./command.ts";
import { history, LOG_FLAGS } from "./queries.ts";

export const PATHSPEC_FILE: Flags = { switch: "--pathspec-file-nul", lists: "--pathspec-from-file" };

const CHECKOUT_FLAGS: Flags = {
  switch: "-q|--quiet --progress -m|--merge",
  optional: "--recurse-submodules",
  value: "--conflict",
};
const BRANCHING_FLAGS: Flags = {
  switch: "-f|--force -d|--detach --guess --ignore-other-worktrees",
  optional: "-t|--track",
  text: "--orphan",
};
const PATH_FLAGS: Flags = { switch: "-p|--patch -2|--ours -3|--theirs --overlay" };

/** Whether one of these flags would reset a branch that may already have commits of its own. */
const resetsBranch = (flags: string, { values, operands }: Call, process: Process) =>
  values(flags).some((name) => hasBranch(name, process, { orCurrent: operands.length > 0 }) !== false);

/** The operands of `git checkout` that are paths. Without `--`, the first may be a branch or a commit. */
function checkedOutPaths({ has, operands, beforeDashes }: Call, process: Process): string[] {
  if (beforeDashes !== undefined) return operands.slice(beforeDashes);
  const [first, ...rest] = operands;
  if (first === undefined || has("-b -B --orphan --detach")) return [];
  // No branch can have a name like these.
  const isPathspec = isGlob(first) || /^[:/]|(^|\/)\.|\/$|[[\\]/.test(first);
  const couldBePath =
    isPathspec || (isExact(first) ? isThere(process, first) : first.includes("/") || first.includes(UNKNOWN_TEXT));
  return couldBePath || (rest.length === 0 && has("--ours --theirs -p")) ? operands : rest;
}

const checkout = gitCommand({
  operands: "traced",
  flags: [CHECKOUT_FLAGS, BRANCHING_FLAGS, PATH_FLAGS, PATHSPEC_FILE, { switch: "-l", text: "-b -B" }],
  records: true,
  hooks: "post-checkout",
  // A new branch at the current commit changes no file.
  rewritesFiles: (call, process) => call.operands.length > 0 && checkedOutPaths(call, process).length === 0,
  discards: (call, process) =>
    call.has("-f --pathspec-from-file") ||
    (call.has("-p") && call.operands.length === 0) ||
    resetsBranch("-B", call, process),
  trace: (call, process) => restorePaths(checkedOutPaths(call, process), process),
});

const restoresFiles = ({ has }: Call) => !has("--staged") || has("--worktree");

const restore = gitCommand({
  operands: "names",
  flags: [
    CHECKOUT_FLAGS,
    PATH_FLAGS,
    PATHSPEC_FILE,
    { switch: "-S|--staged -W|--worktree --ignore-unmerged", text: "-s|--source" },
  ],
  records: true,
  discards: (call) => restoresFiles(call) && (call.operands.length === 0 || call.has("--pathspec-from-file")),
  trace: (call, process) => restorePaths(restoresFiles(call) ? call.operands : [], process),
});

const STASH_FLAGS: Flags = {
  switch: "-k|--keep-index -S|--staged -p|--patch -q|--quiet -u|--include-untracked -a|--all",
  text: "-m|--message",
};

const stashPush = gitCommand({
  operands: "traced",
  flags: [STASH_FLAGS, PATHSPEC_FILE],
  rewritesFiles: true,
  trace: readOperands,
});

function appliesToFiles({ has }: Call): boolean {
  return !has("--cached") && (has("--apply") || !has("--stat --numstat --summary --check"));
}

const QUIET: Flags = { switch: "-q|--quiet" };

const worktreeAdd = gitCommand({
  operands: "traced",
  flags: {
    switch: "-f|--force -d|--detach --checkout --lock -q|--quiet --track --guess-remote",
    text: "-b -B --reason",
  },
  records: true,
  hooks: "post-checkout",
  discards: (call, process) => resetsBranch("-B", call, process),
  trace: ({ operands: [path = "."] }, process) => touch(process, "write", path, { recursive: true, content: FOLDER }),
});

export const WORKING_TREE: Programs = {
  checkout,
  restore,
  switch: gitCommand({
    operands: "text",
    flags: [CHECKOUT_FLAGS, BRANCHING_FLAGS, { switch: "--discard-changes", text: "-c|--create -C|--force-create" }],
    records: true,
    hooks: "post-checkout",
    rewritesFiles: ({ has, operands }) => operands.length > 0 || has("--orphan"),
    discards: (call, process) => call.has("-f --discard-changes") || resetsBranch("-C", call, process),
  }),
  reset: gitCommand({
    operands: "names",
    flags: [
      PATHSPEC_FILE,
      {
        switch: "-q|--quiet --refresh --mixed --soft --hard --merge --keep -p|--patch -N|--intent-to-add",
        optional: "--recurse-submodules",
      },
    ],
    records: true,
    rewritesFiles: ({ has }) => has("--hard --merge --keep"),
    // The other modes leave the content of the commits that they drop in the working tree.
    discards: ({ has }) => has("--hard --merge --keep"),
  }),
  clean: gitCommand({
    operands: "names",
    flags: { switch: "-q|--quiet -n|--dry-run -f|--force -i|--interactive -d -x -X", text: "-e|--exclude" },
    discards: ({ has }) => !has("--dry-run"),
    trace({ has, operands }, process) {
      if (!has("--dry-run"))
        for (const path of operands.length > 0 ? operands : ["."]) touch(process, "delete", path, { recursive: true });
    },
  }),
  add: gitCommand({
    operands: "traced",
    flags: [
      PATHSPEC_FILE,
      {
        switch: `-n|--dry-run -v|--verbose -i|--interactive -p|--patch -f|--force -u|--update --renormalize
          -N|--intent-to-add -A|--all --ignore-removal --refresh --ignore-errors --ignore-missing --sparse`,
        value: "--chmod",
      },
    ],
    records: true,
    trace(call, process) {
      readOperands(call, process);
      // With -f it also stages the ignored files in a folder, and a project's secrets are among those.
      if (!call.has("-f")) return;
      for (const path of call.operands.length > 0 ? call.operands : ["."])
        touch(process, "read", path, { recursive: true });
    },
  }),
  rm: gitCommand({
    operands: "delete",
    operandsWith: { "--cached --dry-run": "names" },
    recursive: "-r",
    flags: [PATHSPEC_FILE, { switch: "-n|--dry-run -q|--quiet --cached -f|--force -r --ignore-unmatch --sparse" }],
    records: true,
    // Without -f, git refuses to remove a file that has changes. A pathspec that starts with `:` may name everything.
    discards: ({ has, operands }, process) =>
      !has("--cached --dry-run") &&
      !(process.trace.paths.confined && operands.every((path) => isOneFile(path, process))) &&
      (has("-f") || operands.some((path) => /^:|\[/.test(path) && has("-r"))),
  }),
  mv: gitCommand({
    operands: "traced",
    flags: { switch: "-v|--verbose -n|--dry-run -f|--force -k --sparse" },
    records: true,
    trace: (call, process) => transferOperands(call, process, true),
  }),
  apply: gitCommand({
    operands: "read",
    flags: {
      switch: `--stat --numstat --summary --check --index -N|--intent-to-add --cached --apply -3|--3way -z
        --ignore-space-change --ignore-whitespace -R|--reverse --unidiff-zero --reject -v|--verbose -q|--quiet --recount
        --allow-empty --binary`,
      value: "-p -C --whitespace",
      text: "--exclude --include",
      names: "--directory",
    },
    records: ({ has }) => has("--cached"),
    rewritesFiles: appliesToFiles,
    // `git diff | git apply -R` undoes changes that no file keeps.
    discards: (call) =>
      appliesToFiles(call) && call.has("-R") && call.operands.every((path) => /^(-$|\/dev\/)/.test(path)),
  }),
  stash: {
    operands: "value",
    subcommands: {
      push: stashPush,
      save: gitCommand({ operands: "text", flags: STASH_FLAGS, rewritesFiles: true }),
      list: history(LOG_FLAGS),
      show: history({ switch: "--include-untracked --only-untracked" }),
      ...named(
        "pop apply branch",
        gitCommand({ operands: "text", flags: [QUIET, { switch: "--index" }], rewritesFiles: true }),
      ),
      ...named("drop clear", gitCommand({ operands: "text", flags: QUIET, discards: true })),
    },
    otherwise: stashPush,
  },
  worktree: {
    operands: "value",
    subcommands: {
      add: worktreeAdd,
      list: gitCommand({ operands: "value", flags: { switch: "--porcelain -v|--verbose -z" } }),
      prune: gitCommand({ operands: "value", flags: { switch: "-n|--dry-run -v|--verbose" }, records: true }),
      // Without --force, git refuses to remove a worktree that has changes.
      remove: gitCommand({
        operands: "delete",
        flags: { switch: "-f|--force" },
        records: true,
        discards: ({ has, operands: [path = "."] }, process) =>
          has("-f") && (!process.trace.paths.confined || process.trace.isWorthKeeping(pathIn(process, path))),
      }),
    },
  },
  "read-tree": gitCommand({
    operands: "text",
    flags: {
      switch: "-m -u -i -n|--dry-run -q|--quiet -v|--verbose --empty --reset --trivial --aggressive",
      value: "--prefix",
      writes: "--index-output",
    },
    rewritesFiles: ({ has }) => has("-u") && !has("-n"),
    // It replaces the whole index, and so whatever was staged.
    discards: ({ has }) => !has("-n"),
  }),
  "checkout-index": gitCommand({
    operands: "write",
    flags: { switch: "-a|--all -f|--force -q|--quiet -n|--no-create -u|--index -z --stdin", writes: "--prefix" },
    rewritesFiles: true,
    // Without -f, it only makes files that are missing.
    discards: ({ has }) => has("-f"),
  }),
};
