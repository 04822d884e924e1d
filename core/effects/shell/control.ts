// Pipelines, lists, conditions and loops. Every branch is taken, since any may be, and then their states are merged.
import type { AndOr, Case, For, If, Pipeline, Select, SyntaxNode, While } from "unbash";
import { ANYTHING, isExact, isGlob } from "../pattern.ts";
import { assignElement } from "./assignments.ts";
import { runCommand } from "./commands.ts";
import { POSITIONAL, positionalOf } from "./scope.ts";
import { eitherState, isSameState, resume, type Shell, type State, settleCwd, stateOf } from "./state.ts";
import { inSubshell } from "./subshell.ts";
import { expand, fieldsOf } from "./words.ts";

/** Commands that are there to fail sometimes. */
const CONDITIONS = ["test", "[", "false", "grep", "command", "which", "cmp", "diff"];

const nameOf = (node: SyntaxNode) => (node.type === "Command" ? (node.name?.value ?? "") : undefined);

export function runPipeline({ commands }: Pipeline, shell: Shell): string {
  const [only] = commands;
  // `! command` and `time command` run in the shell itself.
  if (only && commands.length === 1) {
    const output = shell.run(only, shell);
    settleCwd(shell);
    return output;
  }
  let last = stateOf(shell);
  const output = commands.reduce(
    (stdin, command) =>
      inSubshell({ ...shell, process: { ...shell.process, stdin } }, (copy) => {
        const printed = copy.run(command, copy);
        last = stateOf(copy);
        return printed;
      }),
    shell.process.stdin,
  );
  // zsh, and bash with `lastpipe`, run the last command in the shell itself.
  if (shell.isReachable) resume(shell, [stateOf(shell), last]);
  return output;
}

/** Whether a command that has just run is sure to have succeeded. */
function cannotFail(node: SyntaxNode, shell: Shell): boolean {
  const name = nameOf(node);
  if (node.type !== "Command" || shell.functions.has(name ?? "")) return false;
  if (name === "cd") return shell.strandedIn.length === 0 && shell.process.cwds.every(isExact);
  const words = [...node.prefix, ...node.suffix];
  return (
    /^(|export|true|:|echo)$/.test(name ?? "") && words.every((word) => "text" in word && !/\$\(|`/.test(word.text))
  );
}

export function runAndOr({ commands, operators }: AndOr, shell: Shell, run: (node: SyntaxNode) => string): string {
  let succeeded: State[] = [];
  let failed: { state: State; name: string | undefined }[] = [];
  let output = "";

  for (const [at, command] of commands.entries()) {
    if (operators[at - 1] === "&&") resume(shell, succeeded.splice(0));
    if (operators[at - 1] === "||") {
      resume(shell, failed.length > 0 ? failed.map(({ state }) => state) : [{ ...stateOf(shell), isReachable: false }]);
      failed = [];
    }
    const isDoubtful = at > 0 && (failed.length > 0 || succeeded.length > 0);
    const printed = run(command);
    output += isDoubtful ? ANYTHING : printed;

    const state = stateOf(shell);
    succeeded = [state, ...succeeded];
    if (shell.strandedIn.length > 0) failed.push({ state: { ...state, cwds: shell.strandedIn }, name: undefined });
    else if (!cannotFail(command, shell)) failed.push({ state, name: nameOf(command) });
    shell.strandedIn = [];
  }

  // Variables allow for any failure. The folder allows only for a failed `cd` or condition, since otherwise
  // `cd a && make && cd ..` would leave it unknown. And a `mkdir` is taken to let the writes after it happen.
  const failures = failed.map(({ state, name }) => ({
    ...state,
    cwds: name === undefined || CONDITIONS.includes(name) || !shell.isReachable ? state.cwds : [],
    writes: name === "mkdir" ? Infinity : state.writes,
  }));
  resume(shell, [...succeeded, ...failures]);
  return output;
}

export function runIf(node: If, shell: Shell): string {
  const ends = [node, ...node.elif].map(({ clause, then }) => {
    shell.run(clause, shell);
    const otherwise = stateOf(shell);
    shell.run(then, shell);
    const end = stateOf(shell);
    resume(shell, [otherwise]);
    return end;
  });
  if (node.else) shell.run(node.else, shell);
  resume(shell, [...ends, stateOf(shell)]);
  return ANYTHING;
}

export function runCase({ word, items }: Case, shell: Shell): string {
  expand(word, shell);
  let unmatched = stateOf(shell);
  let fallsThrough: State[] = [];
  const ends = items.map(({ pattern, body, terminator = ";;" }) => {
    resume(shell, [unmatched]);
    for (const choice of pattern) expand(choice, shell);
    unmatched = eitherState(unmatched, stateOf(shell));
    resume(shell, [unmatched, ...fallsThrough]);
    shell.run(body, shell);
    fallsThrough = terminator === ";;" ? [] : [stateOf(shell)];
    if (terminator === ";;&") unmatched = eitherState(unmatched, stateOf(shell));
    return stateOf(shell);
  });
  const hasDefault = items.some(({ pattern }) => pattern.some(({ text }) => text === "*"));
  resume(shell, hasDefault ? ends : [...ends, unmatched]);
  return ANYTHING;
}

/** Runs a loop, inside which `turn` runs the body once. Afterwards the shell may be wherever a `break` left it. */
function inLoop(shell: Shell, body: SyntaxNode, loop: (turn: () => void) => void): string {
  const outer = shell.loops;
  const jumps: Shell["loops"][number] = { breaks: [], continues: [] };
  shell.loops = [...outer, jumps];
  loop(() => {
    shell.run(body, shell);
    resume(shell, [stateOf(shell), ...jumps.continues.splice(0)]);
  });
  shell.loops = outer;
  resume(shell, [stateOf(shell), ...jumps.breaks, ...jumps.continues]);
  return ANYTHING;
}

/**
 * Runs `turn` any number of times, with `condition` before each turn and after the last.
 * It goes on until a turn teaches nothing new. Merging each turn's state into the one before makes sure of that.
 */
function repeat(shell: Shell, turn: () => void, condition = () => {}): void {
  const ends: State[] = [];
  const countOf = ({ variables }: State) => variables.get(POSITIONAL)?.items.length ?? 0;
  for (let turns = 1; ; turns++) {
    const before = stateOf(shell);
    condition();
    ends.unshift(stateOf(shell));
    turn();
    const after = stateOf(shell);
    if (!after.isReachable) break;
    // The first turn is followed exactly, and so is each turn of a loop that shifts through its arguments.
    const next = turns === 1 || countOf(after) < countOf(before) ? after : eitherState(after, before);
    // Two turns at least, because the first can write a file that the second runs.
    if (turns > 1 && isSameState(before, next)) break;
    resume(shell, [after.cwds[0] === before.cwds[0] ? { ...next, cwds: before.cwds } : next]);
    if (shell.process.cwds[0] === ANYTHING && before.cwds[0] === ANYTHING && isSameState(before, stateOf(shell))) break;
  }
  const { cwds } = shell.process;
  resume(shell, ends);
  if (shell.isReachable) resume(shell, [stateOf(shell), { ...stateOf(shell), cwds }]);
}

export function runWhile({ kind, clause, body }: While, shell: Shell): string {
  const [first, ...others] = clause.commands;
  const read = kind === "while" && others.length === 0 && !first?.background ? first?.command : undefined;
  return inLoop(shell, body, (turn) => {
    if (read?.type !== "Command" || nameOf(read) !== "read")
      return repeat(shell, turn, () => void shell.run(clause, shell));
    // Inside the loop the variable holds a line of the input. After the loop it holds whatever was left.
    const readLine = () => {
      runCommand(read, shell, { ownsInput: true });
      turn();
    };
    repeat(shell, readLine);
    shell.run(clause, shell);
  });
}

export function runCountingLoop(body: SyntaxNode, shell: Shell, test: () => void, update: () => void): string {
  return inLoop(shell, body, (turn) => {
    const step = () => {
      turn();
      update();
    };
    repeat(shell, step, test);
  });
}

export function runFor({ type, name, wordlist, body }: For | Select, shell: Shell): string {
  const { items, certain } = wordlist ? fieldsOf(wordlist, shell) : positionalOf(shell);
  return inLoop(shell, body, (turn) => {
    for (const [at, value] of (type === "Select" ? [ANYTHING] : items).entries()) {
      const step = () => {
        assignElement(shell, name.value, value);
        turn();
      };
      const mayBeMany = type === "Select" || (at >= certain && (!isExact(value) || isGlob(value)));
      if (mayBeMany) repeat(shell, step);
      else step();
    }
  });
}
