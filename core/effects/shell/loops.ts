// Loops. A loop whose turns cannot be counted is traced until another turn would change nothing that is known.

import type { For, Select, Statement, SyntaxNode, While } from "unbash";
import { noteExhaustion } from "../danger/exhaustion.ts";
import { isExact, isGlob, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { isInSkill } from "../engine/process.ts";
import { assignElement } from "./assignments.ts";
import { runCommand } from "./commands.ts";
import { POSITIONAL, positionalOf } from "./scope.ts";
import { eitherState, isSameState, resume, type Shell, type State, stateOf } from "./state.ts";
import { fieldsOf } from "./words.ts";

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
  return UNKNOWN_TEXT;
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
    if (
      shell.process.cwds[0] === UNKNOWN_TEXT &&
      before.cwds[0] === UNKNOWN_TEXT &&
      isSameState(before, stateOf(shell))
    )
      break;
  }
  const { cwds } = shell.process;
  resume(shell, ends);
  if (shell.isReachable) resume(shell, [stateOf(shell), { ...stateOf(shell), cwds }]);
}

/** Whether a condition is `[ $# -gt 0 ]`, in one of its spellings. */
function asksForArguments(node: SyntaxNode | undefined, { functions }: Shell): boolean {
  const isCount = (text: string) => /^("?)\$#\1 -(gt|ne) 0$/.test(text);
  if (node?.type === "ArithmeticCommand") return /^\s*("?)\$#\1\s*(>\s*0\s*)?$/.test(node.body);
  if (node?.type === "TestCommand" && node.expression.type === "TestBinary") {
    const { left, operator, right } = node.expression;
    return isCount(`${left.text} ${operator} ${right.text}`);
  }
  if (node?.type !== "Command" || node.name?.text !== "[" || functions.has("[") || node.redirects.length > 0)
    return false;
  return (
    isCount(
      node.args
        .map(({ text }) => text)
        .join(" ")
        .replace(/ \]$/, ""),
    ) && node.args.length === 4
  );
}

/** Follows a loop that shifts through its arguments, turn by turn. Returns whether that took it to the loop's end. */
function shiftThrough(shell: Shell, turn: () => void): boolean {
  for (let before = Infinity; shell.isReachable; turn()) {
    const { items, certain } = positionalOf(shell);
    if (certain !== Infinity || items.length >= before) return false;
    if (items.length === 0) return true;
    before = items.length;
  }
  return true;
}

/** Whether a loop has no way to end or to wait, so that it takes all that the machine can give. */
function neverRests(condition: SyntaxNode | undefined, { commands }: While["body"]): boolean {
  const nameOf = (node?: SyntaxNode) => (node?.type === "Command" ? (node.name?.value ?? "") : "break");
  const mayRest = ({ command, background }: Statement) =>
    !background && /^(sleep|wait|read|break|exit|return|inotifywait|nc)$/.test(nameOf(command));
  return /^(true|:)$/.test(nameOf(condition)) && !commands.some(mayRest);
}

export function runWhile({ kind, clause, body }: While, shell: Shell): string {
  const [first, ...others] = clause.commands;
  const only = kind === "while" && others.length === 0 && !first?.background ? first?.command : undefined;
  if (neverRests(only, body)) noteExhaustion(shell.process, "processors");
  const isRead = only?.type === "Command" && only.name?.value === "read" && !shell.functions.has("read");
  return inLoop(shell, body, (turn) => {
    if (isRead) {
      // Inside the loop the variable holds a line of the input. After the loop it holds whatever was left.
      repeat(shell, () => {
        runCommand(only, shell, { ownsInput: true });
        turn();
      });
      shell.run(clause, shell);
    } else if (!asksForArguments(only, shell) || !shiftThrough(shell, turn))
      repeat(shell, turn, () => void shell.run(clause, shell));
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

const THOUSANDS = /^(\$\(seq (\d+ )?\d{4,}\)|\{\d+\.\.\d{4,}\})$/;

/** Whether a loop counts into the thousands, and makes a copy or starts a job on every turn. */
function floods({ wordlist, body }: For | Select): boolean {
  const piles = ({ command, background }: Statement) =>
    background || (command.type === "Command" && /^(cp|dd|fallocate)$/.test(command.name?.value ?? ""));
  return Boolean(wordlist?.some(({ text }) => THOUSANDS.test(text))) && body.commands.some(piles);
}

export function runFor(loop: For | Select, shell: Shell): string {
  const { type, name, wordlist, body } = loop;
  if (isInSkill(shell.process) && floods(loop)) noteExhaustion(shell.process, "memory or disk");
  const { items, certain } = wordlist ? fieldsOf(wordlist, shell) : positionalOf(shell);
  return inLoop(shell, body, (turn) => {
    for (const [at, value] of (type === "Select" ? [UNKNOWN_TEXT] : items).entries()) {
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
