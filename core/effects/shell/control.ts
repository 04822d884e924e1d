// Pipelines, lists and conditions. Every branch is taken, since any may be, and then their states are merged.
import type { AndOr, Case, If, Pipeline, SyntaxNode, Word } from "unbash";
import { couldBe, isExact, isGlob, isWithin, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { eitherState, resume, type Shell, type State, settleCwd, stateOf } from "./state.ts";
import { inSubshell } from "./subshell.ts";
import { expand } from "./words.ts";

const unreachable = (state: State): State => ({ ...state, isReachable: false });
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

const makesFolders = (node: SyntaxNode) =>
  node.type === "Command" && node.name?.value === "mkdir" && node.args[0]?.text === "-p";

export function runAndOr({ commands, operators }: AndOr, shell: Shell, run: (node: SyntaxNode) => string): string {
  let succeeded: State[] = [];
  let failed: { state: State; command: SyntaxNode }[] = [];
  const [start = UNKNOWN_TEXT] = shell.process.cwds;
  let output = "";

  for (const [at, command] of commands.entries()) {
    if (operators[at - 1] === "&&") resume(shell, succeeded.splice(0));
    if (operators[at - 1] === "||") {
      resume(shell, failed.length > 0 ? failed.map(({ state }) => state) : [unreachable(stateOf(shell))]);
      failed = [];
    }
    const isDoubtful = at > 0 && (failed.length > 0 || succeeded.length > 0);
    const printed = run(command);
    output += isDoubtful ? UNKNOWN_TEXT : printed;

    const state = stateOf(shell);
    succeeded = [state, ...succeeded];
    if (shell.strandedIn.length > 0) failed.push({ state: { ...state, cwds: shell.strandedIn }, command });
    else if (!cannotFail(command, shell)) failed.push({ state, command });
    shell.strandedIn = [];
  }

  // Two failures are not allowed for in full, since ordinary scripts would then have no known folder or files.
  // A `mkdir -p` is taken to work.
  // And after `cd a && make && cd ..` the shell is taken to be back, unless `a` is hidden.
  const isBack = shell.isReachable && shell.process.cwds[0] === start;
  const isBelowStart = (cwd: string) => isWithin(start, cwd) && !cwd.slice(start.length).includes("/.");
  const failures = failed.map(({ state, command }) => {
    if (makesFolders(command)) return { ...state, cwds: [], writes: Infinity };
    return isBack && state.cwds.every(isBelowStart) ? { ...state, cwds: [] } : state;
  });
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
  return UNKNOWN_TEXT;
}

/** Whether a `case` pattern matches, if that can be told. */
function matches({ text }: Word, subject: string): boolean | undefined {
  if (text === "*") return true;
  if (!/^[\w*=./-]+$/.test(text) || !isExact(subject) || isGlob(subject)) return undefined;
  // With `nocasematch`, a pattern also matches in another letter case.
  return couldBe(text, subject) || (couldBe(text.toLowerCase(), subject.toLowerCase()) && undefined);
}

export function runCase({ word, items }: Case, shell: Shell): string {
  const subject = expand(word, shell);
  let unmatched = stateOf(shell);
  let fallsThrough: State[] = [];
  const ends = items.map(({ pattern, body, terminator = ";;" }) => {
    resume(shell, [unmatched]);
    for (const choice of pattern) expand(choice, shell);
    unmatched = eitherState(unmatched, stateOf(shell));
    const verdicts = pattern.map((choice) => matches(choice, subject));
    const isRuledOut = verdicts.every((verdict) => verdict === false);
    resume(shell, [isRuledOut ? unreachable(unmatched) : unmatched, ...fallsThrough]);
    if (verdicts.includes(true)) unmatched = unreachable(unmatched);
    shell.run(body, shell);
    fallsThrough = terminator === ";;" ? [] : [stateOf(shell)];
    if (terminator === ";;&") unmatched = eitherState(unmatched, stateOf(shell));
    return stateOf(shell);
  });
  resume(shell, [...ends, unmatched]);
  return UNKNOWN_TEXT;
}
