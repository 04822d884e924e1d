// Splits a line of shell into the simple commands that Claude Code matches its rules against, one by one.
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

/** Claude Code prompts for a longer command, whatever it holds. */
const MAX_PLAIN_LENGTH = 10_000;
/** Claude Code looks through these programs and their options, to the command that they run. */
const WRAPPER =
  /^(timeout( -[ks] \S+| -\S+)* [\d.]+[smhd]?|time( -p)?|nice( -n -?\d+| -\d+)?|nohup|stdbuf( -[ioe] ?\w+)+|xargs(?! -)) /;
/** The variables that may come before a command that an allow rule covers. */
const HARMLESS_VARIABLE = /^(NODE_ENV|NO_COLOR|FORCE_COLOR|LANG|LC_\w+|TZ|TERM|RUST_(LOG|BACKTRACE)|PYTHONUNBUFFERED)$/;
/** Words with these parts have a value that only the shell knows. */
const EXPANDS = /Expansion$|^ProcessSubstitution$|^ExtendedGlob$/;
/** A line with one of these does more than its simple commands show. */
const NOT_PLAIN = /^(Function|Coproc|Redirected|For|Select|Arithmetic\w+|TestCommand)$/;

export interface SimpleCommand {
  /** The program and its arguments, without quotes and after any wrapper. */
  program: string;
  args: string[];
  /** The arguments that could be paths. */
  operands: string[];
  /** The files that it is redirected from, and to. */
  inputs: string[];
  outputs: string[];
  /** Whether the arguments are all that there is to know: nothing is expanded, and no variable changes the program. */
  isLiteral: boolean;
  hasGlob: boolean;
  /** The spellings that an allow rule may cover, and the further ones that a deny or an ask rule may. */
  allowedAs: string[];
  deniedAs: string[];
}

/** Lists a line's simple commands, at any depth. If `isPlain` is false, they are not enough to allow the line. */
export function splitCommand(line: string): { parts: SimpleCommand[]; isPlain: boolean } {
  const nodes = nodesUnder(parse(line));
  const isOdd = (node: SyntaxNode) => NOT_PLAIN.test(node.type) || ("errors" in node && Boolean(node.errors?.length));
  const parts = nodes.filter((node) => node.type === "Command").map(describe);
  return { parts, isPlain: parts.length > 0 && line.length <= MAX_PLAIN_LENGTH && !nodes.some(isOdd) };
}

function nodesUnder(root: SyntaxNode): SyntaxNode[] {
  const nodes = [root];
  for (const node of nodes) forEachChild(node, (child) => void nodes.push(child));
  return nodes;
}

/** Lists a command as it is, and after each of its wrappers is taken off. */
function unwrappings(text: string): string[] {
  const forms = [text];
  for (const form of forms) if (WRAPPER.test(form)) forms.push(form.replace(WRAPPER, ""));
  return forms;
}

function describe(command: Command): SimpleCommand {
  const words = [command.name ?? [], command.args].flat();
  const values = words.map((word) => (word.type === "Word" ? word.value : word.text));
  const variables = command.prefix.filter((item) => item.type === "Assignment");
  const hasHarmlessVariables = variables.every(({ name }) => HARMLESS_VARIABLE.test(name));
  const forms = unwrappings(words.map(({ text }) => text).join(" "));
  const withVariables = [...variables, ...words].map(({ text }) => text).join(" ");
  const wrappers = (forms[0] ?? "").slice(0, -(forms.at(-1) ?? "").length);
  const [program = "", ...args] = values.slice(wrappers.split(" ").length - 1);
  const types = nodesUnder(command).map(({ type }) => type);

  const redirected = (operator: RegExp) =>
    command.redirects.flatMap((redirect) => {
      if (redirect.type !== "Redirect" || !operator.test(redirect.operator)) return [];
      const target = redirect.target?.value ?? "";
      const isDescriptor = redirect.operator.endsWith("&") && /^(\d+|-)$/.test(target);
      return isDescriptor || target === "/dev/null" ? [] : target;
    });

  return {
    program,
    args,
    operands: args.map((arg) => arg.replace(/^--[\w-]+=|^-\w(?=[/~.])/, "")).filter((arg) => !arg.startsWith("-")),
    inputs: redirected(/</),
    outputs: redirected(/>/),
    isLiteral: hasHarmlessVariables && !types.some((type) => EXPANDS.test(type)),
    hasGlob: types.includes("Glob"),
    allowedAs: hasHarmlessVariables ? [withVariables, ...forms] : [withVariables],
    deniedAs: [withVariables, ...forms, [program, ...args].join(" ")],
  };
}
