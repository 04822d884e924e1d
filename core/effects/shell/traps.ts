// A trap can run at any moment after it is set, so it is judged once for each state that the shell has been in since.
import { RUNS_GENERATED } from "../effect.ts";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Builtin, readFlags } from "./builtin.ts";
import { eitherState, isSameState, type Shell, stateOf, type Trap } from "./state.ts";

/** Any further states are merged into the last. */
const MAX_STATES = 24;

export const trap: Builtin = (invocation, shell) => {
  const { trace } = shell.process;
  const [text = "-", ...conditions] = readFlags(invocation, shell, "lp").operands;
  if (text.includes(UNKNOWN_TEXT)) trace.notUnderstood("running text that is not known beforehand", RUNS_GENERATED);
  else if (conditions.some((condition) => /^(DEBUG|RETURN)$/i.test(condition)))
    trace.notUnderstood("a trap that runs between commands");
  else if (text !== "-" && text !== "" && conditions.length > 0) {
    const isOnlyAtExit = conditions.every((condition) => /^(EXIT|0)$/i.test(condition));
    shell.traps.push({ text, isOnlyAtExit, states: [stateOf(shell)] });
  }
  return conditions.length > 0 ? "" : UNKNOWN_TEXT;
};

/** Notes the present state as one in which the traps could run. */
export function noteStateForTraps(shell: Shell): void {
  const now = { ...stateOf(shell), isReachable: true };
  for (const { states } of shell.traps) {
    const last = states.at(-1) ?? now;
    if (isSameState(last, now) && last.cwds.length === now.cwds.length) continue;
    if (states.length < MAX_STATES) states.push(now);
    else states[states.length - 1] = eitherState(now, last);
  }
}

/** Runs a trap's commands in each of its states. `isolated` runs them in a copy of the shell. */
export function runTrap({ text, isOnlyAtExit, states }: Trap, shell: Shell, isolated: Isolated): void {
  const { trace } = shell.process;
  const scripts = () => JSON.stringify([...trace.inspected.keys()].map(trace.disk.writtenAt));
  for (const { cwds, variables, functions } of states) {
    const then = {
      ...shell,
      variables,
      functions,
      process: { ...shell.process, cwds, depth: shell.process.depth + 1 },
    };
    isolated(then, (copy) => {
      const [before, scriptsBefore] = [stateOf(copy), scripts()];
      copy.runText(text, copy);
      // The script goes on after such a trap, with changes that were not allowed for when it was judged.
      const hasChanged = !isSameState(before, stateOf(copy)) || !scripts().startsWith(scriptsBefore.slice(0, -1));
      if (!isOnlyAtExit && copy.isReachable && hasChanged)
        trace.notUnderstood("a trap that changes what later commands do");
      return "";
    });
  }
}

type Isolated = (shell: Shell, body: (copy: Shell) => string) => string;
