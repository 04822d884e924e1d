import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { resume, type Shell, stateOf } from "./state.ts";
import { runTrap } from "./traps.ts";

/** Ends a shell, and runs its traps. Returns what they print. `onTrap` is told of each before it runs. */
export function finish(shell: Shell, onTrap?: (text: string) => void): string {
  // The shell may have stopped early, so the writes after that point may not have happened.
  resume(shell, [stateOf(shell), ...shell.exits, ...shell.aborts]);
  for (const trap of shell.traps) {
    onTrap?.(trap.text);
    runTrap(trap, shell, inSubshell);
  }
  return shell.traps.length > 0 ? UNKNOWN_TEXT : "";
}

/** Runs `body` in a copy of the shell, whose changes the shell itself never sees. Returns the output. */
export function inSubshell(shell: Shell, body: (copy: Shell) => string): string {
  const exits: Shell["exits"] = [];
  const returns = shell.returns && exits;
  const copy = { ...shell, isReachable: true, strandedIn: [], traps: [], exits, aborts: [], returns, loops: [] };
  return body(copy) + finish(copy);
}
