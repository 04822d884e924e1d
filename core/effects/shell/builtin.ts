// What every builtin has in common.
import type { Shell } from "./state.ts";
import type { List } from "./variable.ts";

export interface Invocation {
  name: string;
  args: List;
  /** For `local a=(…)` and its kin: each array, by the argument that stands in its place. */
  arrays: ReadonlyMap<string, List>;
  /** Nothing has read its input yet, or it is the condition of a loop that reads the input line by line. */
  ownsInput: boolean;
}

/** Changes the shell as the builtin would, and gives its output if it has any. */
// biome-ignore lint/suspicious/noConfusingVoidType: most builtins print nothing, and return nothing
export type Builtin = (invocation: Invocation, shell: Shell) => string | void;

export interface Flags {
  /** Each flag's letter, with its value, or "" if it takes none. */
  flags: ReadonlyMap<string, string>;
  operands: string[];
}

/**
 * Reads a builtin's flags. `known` lists their letters as getopts does, with `:` after each that takes a value.
 * Any other flag makes the call not understood.
 */
export function readFlags({ name, args }: Invocation, shell: Shell, known: string): Flags {
  const flags = new Map<string, string>();
  const operands = [...args.items];
  while (/^-./.test(operands[0] ?? "")) {
    const [, ...letters] = operands.shift() ?? "";
    if (letters.join("") === "-") break;
    for (let letter = letters.shift(); letter !== undefined; letter = letters.shift()) {
      if (letter === ":" || !known.includes(letter))
        shell.process.trace.notUnderstood(`${name} with the flag -${letter}`);
      flags.set(letter, known.includes(`${letter}:`) ? letters.splice(0).join("") || (operands.shift() ?? "") : "");
    }
  }
  // A value that expands to several words would turn the next ones into flags or operands.
  if (args.certain < args.items.length - operands.length)
    shell.process.trace.notUnderstood(`${name} with flags that are not known beforehand`);
  return { flags, operands };
}
