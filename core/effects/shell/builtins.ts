// The commands that change the shell itself.
// A builtin that is not here is looked up as a program, and is not understood.

import { noteIfDecoded } from "../danger/concealment.ts";
import { RUNS_GENERATED } from "../effect.ts";
import { isExact, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { pathIn, readEnvironment, touch, within } from "../engine/process.ts";
import { type Builtin, type Invocation, readFlags } from "./builtin.ts";
import { FOLDER_STACK, POSITIONAL, peek, plain, positionalOf, store } from "./scope.ts";
import { moveTo, resume, type Shell, type State, stateOf } from "./state.ts";
import { trap } from "./traps.ts";
import { concatenated, dropFirst, eitherVariable, itemAt, listOf, UNKNOWN, UNKNOWN_LIST } from "./variable.ts";
import { VARIABLE_BUILTINS } from "./variable-builtins.ts";

/** The options that do not change which commands run, or which files a glob finds beyond those that we allow for. */
const SET_FLAGS = /^[-+][aefhmuvxE]*o?$/;
const SET_OPTIONS = /^(allexport|errexit|errtrace|noglob|nounset|pipefail|verbose|xtrace|monitor|history)$/;
const SHOPT_OPTIONS = /^(extglob|globstar|nullglob|nocasematch|inherit_errexit|lastpipe|checkwinsize|histappend)$/;

function enter(shell: Shell, folder: string): void {
  const { trace, cwds } = shell.process;
  const path = pathIn(shell.process, folder);
  const exists = isExact(path) && (trace.disk.made.has(path) || trace.disk.look(path, "place")?.kind === "folder");
  if (!exists && !path.includes(UNKNOWN_SEGMENT)) shell.strandedIn = [...shell.strandedIn, ...cwds];
  moveTo(shell, within(shell.process, folder).cwds);
  if (shell.variables.has("PWD")) store(shell, "PWD", UNKNOWN);
}

const cd: Builtin = (invocation, shell) => {
  const home = itemAt(peek(shell, "HOME") ?? UNKNOWN, 0) ?? UNKNOWN_TEXT;
  const [folder = home, ...extra] = readFlags(invocation, shell, "LP").operands;
  enter(shell, folder === "-" || extra.length > 0 ? UNKNOWN_TEXT : folder);
  return folder === "-" ? UNKNOWN_TEXT : "";
};

const pushd: Builtin = (invocation, shell) => {
  const [folder = "+1", ...extra] = readFlags(invocation, shell, "").operands;
  const [here = UNKNOWN_TEXT, ...elsewhere] = shell.process.cwds;
  const isPlain = !/^[-+]/.test(folder) && extra.length === 0;
  const stack = concatenated(listOf(here), shell.variables.get(FOLDER_STACK) ?? listOf());
  store(shell, FOLDER_STACK, plain(isPlain && elsewhere.length === 0 ? stack : UNKNOWN_LIST));
  enter(shell, isPlain ? folder : UNKNOWN_TEXT);
  return UNKNOWN_TEXT;
};

const popd: Builtin = ({ args }, shell) => {
  const stack = (args.items.length === 0 && shell.variables.get(FOLDER_STACK)) || UNKNOWN_LIST;
  store(shell, FOLDER_STACK, plain(dropFirst(stack, 1)));
  enter(shell, itemAt(stack, 0) ?? UNKNOWN_TEXT);
  return UNKNOWN_TEXT;
};

const evaluate: Builtin = (invocation, shell) => {
  const text = readFlags(invocation, shell, "").operands.join(" ");
  const { trace } = shell.process;
  const isKnown = !text.includes(UNKNOWN_TEXT);
  if (!isKnown) trace.notUnderstood("running text that is not known beforehand", RUNS_GENERATED);
  noteIfDecoded(text, trace);
  return isKnown || trace.paths.confined ? shell.runText(text, shell) : UNKNOWN_TEXT;
};

const source: Builtin = (invocation, shell) => {
  const { process, returns, file: caller } = shell;
  const [file = "", ...args] = readFlags(invocation, shell, "").operands;
  const path = pathIn(process, file);
  // A virtual environment's script only sets PATH to the project's own interpreter.
  if (/(^|\/)\.?v?env\/bin\/activate$/.test(file) && process.trace.disk.writtenAt(path) === undefined)
    return touch(process, "read", file);
  if (within(process, file).cwds.some((other) => other !== path && process.trace.exists(other)))
    process.trace.notUnderstood(`${invocation.name} ${file}, in a folder that is not known for certain`);

  const positional = plain(positionalOf(shell));
  const given = plain(dropFirst(invocation.args, invocation.args.items.length - args.length));
  if (args.length > 0) store(shell, POSITIONAL, given);
  shell.returns = [];
  shell.file = path;
  const output = shell.runText(process.trace.loadScript(path) ?? "", shell);
  resume(shell, [stateOf(shell), ...shell.returns]);
  shell.returns = returns;
  shell.file = caller;
  // The caller gets its own parameters back, unless the file has set others.
  const after = shell.variables.get(POSITIONAL);
  if (args.length > 0) store(shell, POSITIONAL, after === given ? positional : eitherVariable(after, positional));
  return output;
};

const set: Builtin = ({ args }, shell) => {
  const { trace } = shell.process;
  const { items } = args;
  if (items.length === 0) readEnvironment(shell.process);
  let at = 0;
  for (; /^[-+]/.test(items[at] ?? "") && items[at] !== "--"; at++) {
    const flags = items[at] ?? "";
    const option = flags.endsWith("o") ? items[++at] : undefined;
    if (flags.length === 1 || !SET_FLAGS.test(flags) || (option !== undefined && !SET_OPTIONS.test(option)))
      trace.notUnderstood(`set ${flags} ${option ?? ""}`.trim());
  }
  if (items[at]?.startsWith(UNKNOWN_TEXT)) trace.notUnderstood("set with flags that are not known beforehand");
  if (at < items.length) store(shell, POSITIONAL, plain(dropFirst(args, items[at] === "--" ? at + 1 : at)));
  return items.length === 0 || at > items.length ? UNKNOWN_TEXT : "";
};

/** The one number that a builtin such as `shift` or `break` takes, or nothing if it is not known. */
function countIn({ name, args }: Invocation, shell: Shell): number | undefined {
  const [count = "1", ...extra] = args.items;
  if (extra.length > 0) shell.process.trace.notUnderstood(`${name} with more than one argument`);
  return /^\d+$/.test(count) ? Number(count) : undefined;
}

const shift: Builtin = (invocation, shell) => {
  const count = countIn(invocation, shell);
  const positional = positionalOf(shell);
  // If `shift` is asked to drop more parameters than there are, it drops none.
  const isTooMany = count !== undefined && positional.certain === Infinity && count > positional.items.length;
  if (!isTooMany) store(shell, POSITIONAL, plain(count === undefined ? UNKNOWN_LIST : dropFirst(positional, count)));
};

function jumpTo(arrivals: State[], shell: Shell): void {
  arrivals.push(stateOf(shell));
  shell.isReachable = false;
}

const leaveLoop: Builtin = (invocation, shell) => {
  const count = countIn(invocation, shell);
  const loop = count ? (shell.loops.at(-count) ?? shell.loops[0]) : undefined;
  if (loop) jumpTo(invocation.name === "break" ? loop.breaks : loop.continues, shell);
  else shell.process.trace.notUnderstood(`${invocation.name} with no loop that it is known to leave`);
};

export const BUILTINS = new Map<string, Builtin>(
  Object.entries({
    ...VARIABLE_BUILTINS,
    cd,
    pushd,
    popd,
    eval: evaluate,
    source,
    ".": source,
    trap,
    set,
    shift,
    break: leaveLoop,
    continue: leaveLoop,
    exit(invocation, shell) {
      // `exit --help` prints and goes on.
      if (invocation.args.items[0] === "--help") return UNKNOWN_TEXT;
      countIn(invocation, shell);
      return jumpTo(shell.exits, shell);
    },
    return(invocation, shell) {
      countIn(invocation, shell);
      // After `return` outside a function, some shells exit and others go on.
      if (shell.returns && invocation.args.items[0] !== "--help") jumpTo(shell.returns, shell);
      else shell.exits.push(stateOf(shell));
    },
    shopt(invocation, shell) {
      const { flags, operands } = readFlags(invocation, shell, "pqsu");
      const changes = flags.has("s") || flags.has("u");
      for (const option of changes ? operands : [])
        if (!SHOPT_OPTIONS.test(option)) shell.process.trace.notUnderstood(`the shell option ${option}`);
      return UNKNOWN_TEXT;
    },
    hash: (invocation, shell) => (readFlags(invocation, shell, "r").flags.has("r") ? "" : UNKNOWN_TEXT),
    wait: (invocation, shell) => void readFlags(invocation, shell, "fn"),
  } satisfies Record<string, Builtin>),
);
