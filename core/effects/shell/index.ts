// Walks a shell script as the shell would, with values in place of the things that it would do.
// Each command yields its output, so that pipes and substitutions carry meaning.

import { type ParsedScript, parse, type SyntaxNode, type TestExpression } from "unbash";
import { noteExhaustion } from "../danger/exhaustion.ts";
import { checkLimit, MAX_COMMAND_CHARACTERS } from "../engine/budget.ts";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import type { Process, Source } from "../engine/process.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { checkName, forget } from "./assignments.ts";
import { isTooDeep, runCommand } from "./commands.ts";
import { runAndOr, runCase, runIf, runPipeline } from "./control.ts";
import { runCountingLoop, runFor, runWhile } from "./loops.ts";
import { redirecting } from "./redirects.ts";
import { DEFAULT_IFS, POSITIONAL, plain, spendOnState } from "./scope.ts";
import { perhaps, resume, type Shell, settleCwd, stateOf } from "./state.ts";
import { finish, inSubshell } from "./subshell.ts";
import { noteStateForTraps } from "./traps.ts";
import { listOf, listOfArguments } from "./variable.ts";
import { evaluate, expand } from "./words.ts";

/** Only a function or a script that starts itself gets this deep and still starts background jobs. */
const FORK_BOMB_DEPTH = 9;

type OnPart = (part: SyntaxNode) => void;

/** The start of a substitution that does not plainly end on the same line, with none inside it. */
const OPEN_SUBSTITUTION =
  /[$<>]\((?!(?:[^()'"`\\#{\n]|'[^'()\n]{0,80}'|"[^"()\n]{0,80}"){0,120}\))|\$\{(?![^{}'"\\\n]{0,120}\})/g;

/** The parser reads the text again for each substitution that is open, so a confined call pays for that first. */
function parseWithinBudget(text: string, { trace }: Process): ParsedScript {
  if (trace.paths.confined) trace.spend(((text.match(OPEN_SUBSTITUTION)?.length ?? 0) * text.length) / 50);
  return parse(text);
}

function startShell({ path, args }: Source, process: Process): Shell {
  const variables = new Map([...process.env].map(([name, value]) => [name, plain(listOf(value), "x")]));
  variables.set(POSITIONAL, plain(listOfArguments(args))).set("IFS", plain(listOf(DEFAULT_IFS)));
  const { asCommand } = process.trace;
  return {
    process,
    // With `sh -c`, `$0` is an argument that we are not given.
    name: path ?? UNKNOWN_TEXT,
    file: path ?? UNKNOWN_TEXT,
    definedIn: new Map(),
    variables,
    functions: new Map(),
    isReachable: true,
    strandedIn: [],
    traps: [],
    calls: 0,
    exits: [],
    aborts: [],
    loops: [],
    run,
    // The commands in these have positions in another text, so none of them is taken for one that the agent typed.
    runText: (text, shell) => asCommand(undefined, () => runScript(parseWithinBudget(text, process), text, shell)),
    substitute: (script, shell) => asCommand(undefined, () => inSubshell(shell, (copy) => runScript(script, "", copy))),
  };
}

export function runShell(source: Source, process: Process): string {
  const shell = startShell(source, process);
  return shell.runText(source.text, shell) + finish(shell);
}

/** Traces the call's own command line. Each of its pipelines becomes a part. */
export function runCommandLine(text: string, process: Process): void {
  checkLimit(text.length, MAX_COMMAND_CHARACTERS, "has a command longer than the limit of % characters");
  const { beginPart } = process.trace;
  const script = parseWithinBudget(text, process);
  const shell = { ...startShell({ text, args: [] }, process), commandLine: text };
  const hasParts = !script.errors?.length && script.commands.length > 0;
  if (!hasParts) beginPart(text);
  runScript(script, text, shell, hasParts ? ({ pos, end }) => beginPart(text.slice(pos, end)) : undefined);
  finish(shell, beginPart);
}

function runScript(script: ParsedScript | undefined, text: string, shell: Shell, onPart?: OnPart): string {
  const { commands = [], errors: [error] = [] } = script ?? {};
  if (error || !script) shell.process.trace.notUnderstood(`shell syntax: ${error?.message ?? "too deeply nested"}`);
  if (isTooDeep(shell)) return UNKNOWN_TEXT;

  const outer = shell.aborts;
  shell.aborts = [];
  const output = commands.reduce((printed, statement, at) => {
    const more = run(statement, shell, onPart);
    const next = commands[at + 1];
    const endsLine = !next || text.slice(statement.command.end, next.pos).includes("\n");
    if (endsLine) resume(shell, [stateOf(shell), ...shell.aborts.splice(0)]);
    return printed + more;
  }, "");
  shell.aborts = outer;
  return output;
}

function run(node: SyntaxNode, shell: Shell, onPart?: OnPart): string {
  const { trace } = shell.process;
  trace.spend();
  spendOnState(shell);
  if (node.type !== "Statement" && node.type !== "AndOr") onPart?.(node);

  switch (node.type) {
    case "Statement": {
      const { isReachable } = shell;
      const output = node.background ? inBackground(node.command, shell, onPart) : run(node.command, shell, onPart);
      settleCwd(shell);
      return isReachable ? output : "";
    }
    case "Command": {
      // A function can have any program's name, and so could borrow an owner's rule for that program.
      const typed = shell.functions.has(node.name?.value ?? "")
        ? undefined
        : shell.commandLine?.slice(node.pos, node.end);
      const output = trace.asCommand(typed, () => runCommand(node, shell));
      noteStateForTraps(shell);
      return output;
    }
    case "AndOr":
      return runAndOr(node, shell, (command) => run(command, shell, onPart));
    case "Pipeline":
      return runPipeline(node, shell);
    case "Redirected":
      return redirecting(node.redirects, shell, () => run(node.command, shell));
    case "CompoundList":
      return node.commands.reduce((output, statement) => output + run(statement, shell), "");
    case "BraceGroup":
      return run(node.body, shell);
    case "Subshell":
      return inSubshell(shell, (copy) => run(node.body, copy));
    case "Coproc":
      if (node.name) for (const name of [node.name.value, `${node.name.value}_PID`]) forget(shell, name);
      return inBackground(node.body, { ...shell, process: { ...shell.process, stdin: UNKNOWN_TEXT } });
    case "If":
      return runIf(node, shell);
    case "Case":
      return runCase(node, shell);
    case "While":
      return runWhile(node, shell);
    case "For":
    case "Select":
      return runFor(node, shell);
    case "ArithmeticFor":
      evaluate(node.initialize, undefined, shell);
      return runCountingLoop(
        node.body,
        shell,
        () => evaluate(node.test, undefined, shell),
        () => evaluate(node.update, undefined, shell),
      );
    case "Function":
      shell.definedIn.set(node.body, shell.file);
      shell.functions = new Map(shell.functions).set(node.name.value, [node.body]);
      return "";
    case "ArithmeticCommand":
      evaluate(node.expression, node.body, shell);
      return "";
    case "TestCommand":
      runTest(node.expression, shell);
      return "";
    default:
      trace.notUnderstood(`shell syntax: ${node.type}`);
      return UNKNOWN_TEXT;
  }
}

/** Later commands may run before a background job has written or printed anything. */
function inBackground(node: SyntaxNode, shell: Shell, onPart?: OnPart): string {
  const { depth, trace } = shell.process;
  if (trace.paths.confined && depth >= FORK_BOMB_DEPTH) noteExhaustion(shell.process, "processes");
  else perhaps(shell, () => inSubshell(shell, (copy) => run(node, copy, onPart)));
  return UNKNOWN_TEXT;
}

/** The inside of `[[ … ]]`. */
function runTest(test: TestExpression, shell: Shell): void {
  switch (test.type) {
    case "TestUnary": {
      const operand = expand(test.operand, shell);
      if (test.operator === "-v") checkName(shell, operand);
      return;
    }
    case "TestBinary":
      for (const word of [test.left, test.right]) {
        if (/^-(eq|ne|[lg][te])$/.test(test.operator)) evaluateArithmetic(expand(word, shell, "number"), shell);
        else expand(word, shell);
      }
      return;
    case "TestLogical":
      for (const operand of test.operands) perhaps(shell, () => runTest(operand, shell));
      return;
    case "TestNot":
      runTest(test.operand, shell);
      return;
    case "TestGroup":
      runTest(test.expression, shell);
  }
}
