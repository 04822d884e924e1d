// Walks a shell script as the shell would, with values in place of the things that it would do.
// Every branch is taken, since any may be. Each command yields its output, so that pipes and substitutions carry meaning.
import { type Assignment, type Command, type ParsedScript, parse, type SyntaxNode } from "unbash";
import { checkLimit, MAX_COMMAND_CHARACTERS } from "../budget.ts";
import { ANYTHING } from "../pattern.ts";
import { noteVariable, type Process, type Source } from "../process.ts";
import { assign, BUILTINS } from "./builtins.ts";
import { redirecting } from "./redirects.ts";
import { fork, moveTo, perhaps, type Shell, variableIn } from "./state.ts";
import { BREAK, type Expander, expand, fieldsOf, runSubstitutions } from "./words.ts";

const MAX_DEPTH = 12;
/** Commands that are there to fail sometimes. Any other is taken to succeed. */
const CONDITIONS = ["test", "[", "false", "grep", "command", "which", "cmp", "diff"];

function startShell({ path, args }: Source, process: Process): Shell {
  const positional = [path ?? "sh", ...args];
  return { process, variables: new Map(process.env), functions: new Map(), positional, strandedIn: [] };
}

export function runShell(source: Source, process: Process): string {
  return runScript(parse(source.text), startShell(source, process));
}

/** The call's own command line, each pipeline of which is a part. */
export function runCommandLine(text: string, process: Process): void {
  checkLimit(text.length, MAX_COMMAND_CHARACTERS, "has a command longer than the limit of % characters");
  const script = parse(text);
  const shell = startShell({ text, args: [] }, process);
  if (script.errors?.length || script.commands.length === 0) {
    process.trace.begin(text);
    runScript(script, shell);
  } else
    for (const statement of script.commands)
      run(statement, shell, ({ pos, end }) => process.trace.begin(text.slice(pos, end)));
}

function runScript(script: ParsedScript | undefined, shell: Shell): string {
  const [error] = script?.errors ?? [];
  if (error || !script) shell.process.trace.unclear(`shell syntax: ${error?.message ?? "too deeply nested"}`);
  return isTooDeep(shell) ? ANYTHING : runAll(script?.commands ?? [], shell);
}

function isTooDeep({ process }: Shell): boolean {
  if (process.depth > MAX_DEPTH) process.trace.unclear("commands that start each other without end");
  return process.depth > MAX_DEPTH;
}

const runAll = (nodes: readonly SyntaxNode[], shell: Shell) =>
  nodes.reduce((output, node) => output + run(node, shell), "");

function expanderFor(shell: Shell): Expander {
  return {
    variable: (name) => variableIn(shell, name),
    positional: shell.positional,
    counted: shell.process.trace.counted,
    home: variableIn(shell, "HOME") ?? ANYTHING,
    substitute: (script) => runScript(script, fork(shell)),
  };
}

function run(node: SyntaxNode, shell: Shell, onPart?: (part: SyntaxNode) => void): string {
  shell.process.trace.spend();
  const branch = (...nodes: (SyntaxNode | undefined)[]) => {
    for (const one of nodes) if (one) perhaps(shell, (inner) => run(one, inner, onPart));
    return ANYTHING;
  };
  if (node.type !== "Statement" && node.type !== "AndOr") {
    onPart?.(node);
    onPart = undefined;
  }

  switch (node.type) {
    case "Statement": {
      const output = run(node.command, node.background ? fork(shell) : shell, onPart);
      moveTo(shell, [...shell.process.cwds, ...shell.strandedIn]);
      shell.strandedIn = [];
      return output;
    }
    case "AndOr": {
      const doubtful = node.commands.findIndex(
        (_, at) => at > 0 && (node.operators[at - 1] === "||" || isCondition(node.commands[at - 1])),
      );
      const sure = doubtful < 0 ? node.commands : node.commands.slice(0, doubtful);
      const output = sure.map((command) => run(command, shell, onPart)).join("");
      return doubtful < 0 ? output : output + branch(...node.commands.slice(doubtful));
    }
    case "Pipeline":
      return node.commands.reduce(
        (stdin, command) => run(command, { ...fork(shell), process: { ...shell.process, stdin } }),
        shell.process.stdin,
      );
    case "Command":
      return redirecting(node.redirects, shell, expanderFor(shell), () => runCommand(node, shell));
    case "Redirected":
      return redirecting(node.redirects, shell, expanderFor(shell), () => run(node.command, shell));
    case "CompoundList":
      return runAll(node.commands, shell);
    case "BraceGroup":
      return run(node.body, shell);
    case "Subshell":
    case "Coproc":
      return run(node.body, fork(shell));
    case "If":
      run(node.clause, shell);
      return branch(node.then, ...node.elif.flatMap(({ clause, then }) => [clause, then]), node.else);
    case "While":
      run(node.clause, shell);
      // Twice, because the first turn can change what the second does.
      return branch(node.body, node.body);
    case "For":
    case "Select": {
      const values = node.wordlist?.flatMap((word) => fieldsOf(word, expanderFor(shell))) ?? shell.positional.slice(1);
      for (const value of values) {
        assign(shell, node.name.value, value);
        run(node.body, shell);
      }
      return ANYTHING;
    }
    case "ArithmeticFor":
      for (const clause of [node.initialize, node.test, node.update])
        if (clause) runSubstitutions(clause, expanderFor(shell));
      return branch(node.body, node.body);
    case "Case":
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) expand(word, expanderFor(shell));
      return branch(...node.items.map(({ body }) => body));
    case "Function":
      shell.functions.set(node.name.value, node.body);
      return "";
    default:
      runSubstitutions(node, expanderFor(shell));
      return "";
  }
}

function isCondition(node: SyntaxNode | undefined): boolean {
  return node?.type !== "Command" || CONDITIONS.includes(node.name?.value ?? "");
}

function assignedValue({ name, value, append, index }: Assignment, shell: Shell): string {
  const expander = expanderFor(shell);
  if (index) runSubstitutions(index, expander);
  const given =
    value.type === "Word"
      ? expand(value, expander)
      : value.elements.flatMap((word) => fieldsOf(word, expander)).join(BREAK);
  return index
    ? ANYTHING
    : append
      ? `${shell.variables.get(name) ?? ""}${value.type === "Word" ? "" : BREAK}${given}`
      : given;
}

function runCommand(command: Command, shell: Shell): string {
  const words = [...(command.name ? [command.name] : []), ...command.args];
  const argv = words.flatMap((word) =>
    word.type === "Word" ? fieldsOf(word, expanderFor(shell)) : `${word.name}=${assignedValue(word, shell)}`,
  );
  const [name, ...args] = argv[0] === "builtin" ? argv.slice(1) : argv;
  const env = new Map(shell.variables);
  for (const assignment of command.prefix.filter((item) => item.type === "Assignment")) {
    const value = assignedValue(assignment, shell);
    noteVariable(shell.process, assignment.name, value);
    (name === undefined ? shell.variables : env).set(assignment.name, value);
  }
  if (name === undefined) return "";

  const { process, positional } = shell;
  const body = shell.functions.get(name);
  const builtin = BUILTINS.get(name);
  if (!body && !builtin) return process.exec([name, ...args], { ...process, env });

  shell.process = { ...process, depth: process.depth + 1 };
  let output = "";
  if (body) {
    shell.positional = [positional[0] ?? "", ...args];
    output = isTooDeep(shell) ? ANYTHING : run(body, shell);
    shell.positional = positional;
  } else builtin?.(args, shell, (text) => runScript(parse(text), shell));
  shell.process = { ...shell.process, depth: process.depth };
  return output;
}
