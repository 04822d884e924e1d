// The programs that Claude Code treats specially. These tables hold only what its documentation names, and some filters.
import type { SimpleCommand } from "./shell.ts";

/** Programs that only read, whatever their options. */
const READERS = [
  ...["ls", "cat", "head", "tail", "grep", "wc", "diff", "stat", "du"],
  ...["cut", "nl", "tac", "cmp", "comm", "realpath", "readlink"],
];
const WITHOUT_FILES = [
  "echo",
  "pwd",
  "which",
  "true",
  "false",
  "sleep",
  "tr",
  "basename",
  "dirname",
  "whoami",
  "uname",
];
/** The programs that `acceptEdits` runs without a prompt, inside the working folders. */
const EDITORS = ["mkdir", "touch", "rm", "rmdir", "mv", "cp"];
const RUNS_OTHERS = ["watch", "setsid", "ionice", "flock"];

const FIND_ACTION = /^-(exec|ok|delete|fprint|fls)/;
const GIT_READS = ["status", "log", "diff", "show", "blame", "rev-parse", "ls-files", "describe", "shortlog", "grep"];
const GIT_LISTS = /^(branch( -[arv]+| --(all|list|show-current))*|remote( -v)?|tag( -l)?|(stash|worktree) list)$/;

const lacks = (option: RegExp) => (args: string[]) => !args.some((arg) => option.test(arg));

/** Programs that only read if their arguments pass a test. A glob could expand to any option, so it fails them all. */
const READS_IF = new Map<string, (args: string[]) => boolean>([
  ["cd", (args) => args.length === 1 && args[0] !== "-"],
  ["find", lacks(FIND_ACTION)],
  ["rg", lacks(/^--(pre|hostname-bin|search-zip)|^-\w*z/)],
  ["sort", lacks(/^--(o|co|t)|^-\w*[oT]/)],
  ["uniq", lacks(/^[^-]/)],
  ["sed", ([quiet, script = "", ...files]) => quiet === "-n" && /^\d+(,\d+)?p$/.test(script) && lacks(/^-/)(files)],
  [
    "git",
    (args) =>
      GIT_LISTS.test(args.join(" ")) || (GIT_READS.includes(args[0] ?? "") && lacks(/^--(ou|ext|op)|^-O/)(args)),
  ],
]);

export const isReadOnly = ({ program, args, hasGlob }: SimpleCommand) =>
  READERS.includes(program) || WITHOUT_FILES.includes(program) || (!hasGlob && READS_IF.get(program)?.(args) === true);

export const changesFiles = ({ program, args }: SimpleCommand) =>
  EDITORS.includes(program) || (program === "sed" && args[0] === "-i" && /^s(\/[^/;\n]*){2}\/g?$/.test(args[1] ?? ""));

/** Whether the command's operands are files that it reads. */
export const readsFiles = ({ program }: SimpleCommand) =>
  READERS.includes(program) || READS_IF.has(program) || program === "cp" || program === "mv";

/** Whether only a rule with no wildcard can allow the command, because it runs other commands or deletes. */
export const needsExactRule = ({ program, args }: SimpleCommand) =>
  RUNS_OTHERS.includes(program) || (program === "find" && !lacks(FIND_ACTION)(args));
