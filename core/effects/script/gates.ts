// Reads the conditions under which a piece of Python or JavaScript runs, from the syntax around it.
import type { SyntaxNode } from "@lezer/common";
import { childrenOf } from "./ir.ts";

export type Gate =
  /** The code is in a function, which runs only if running code mentions one of these names. */
  | { kind: "function"; names: string[] }
  /** The code is one of several alternatives, such as a subcommand, and one of these words chooses it. */
  | { kind: "choice"; among: string; words: string[] }
  /** The code runs only if the script is given this flag, or this argparse option. */
  | { kind: "flag" | "option"; name: string }
  /** The code is left out of a dry run. */
  | { kind: "real run" }
  /** The code runs only if its file is the script itself, and was not imported. */
  | { kind: "main" }
  | { kind: "never" };

const MAX_CONDITION = 400;
const FUNCTION_VALUE = /^(ArrowFunction|FunctionExpression|LambdaExpression)$/;
/** These decorators do not hand the function to a framework that would call it at once. */
const QUIET_DECORATOR =
  /^@[\w.]*(method|property|setter|cache|contextmanager|wraps|retry|route|get|post|put|delete|tool)\b/;

const literalsIn = (code: string) => [...code.matchAll(/["']([^"'\n]*)["']/g)].map(([, word = ""]) => word);

function gatesOfTest(test: string): Gate[] {
  if (/^(__name__ ?== ?["']__main__["']|require\.main ?===? ?module)$/.test(test)) return [{ kind: "main" }];
  if (/^(not |!)[\w.]*dry_?(run)?$/i.test(test)) return [{ kind: "real run" }];
  const [, option] = /^(?:args|opts|options)\.(\w+)(?: is not None)?$/.exec(test) ?? [];
  if (option) return [{ kind: "option", name: option }];
  if (/^["']--[\w-]+["'] in sys\.argv$|^(process\.argv|args|argv)\.includes\(["']--[\w-]+["']\)$/.test(test))
    return literalsIn(test).map((name) => ({ kind: "flag", name }));
  const subjects = test
    .split(/ or | \|\| /)
    .map((one) => /^([^\s=!]+)(?: ?===? ?["'][^"']*["']| in [[({]["'][^\])}]*[\])}])$/.exec(one)?.[1]);
  const [among] = subjects;
  return among && subjects.every((subject) => subject === among)
    ? [{ kind: "choice", among, words: literalsIn(test) }]
    : [];
}

function gatesOfCondition(condition: string): Gate[] {
  const plain = condition.replace(/\s+/g, " ").replace(/^\( ?(.*?) ?\)$/, "$1");
  return (/ or | \|\| /.test(plain) ? [plain] : plain.split(/ and | && /)).flatMap(gatesOfTest);
}

/** Returns the gates that a node's parent puts before it. Those of the parent's own ancestors are not included. */
export function gatesAround(node: SyntaxNode, source: string): Gate[] {
  const { parent } = node;
  const spell = (one?: SyntaxNode | null) =>
    one ? source.slice(one.from, Math.min(one.to, one.from + MAX_CONDITION)) : "";
  const choice = (among: string, words: string[]): Gate[] =>
    words.length > 0 ? [{ kind: "choice", among, words }] : [];

  function ofFunction(definition: SyntaxNode): Gate[] {
    const nameOf = (one?: SyntaxNode | null) =>
      spell(
        one?.getChild("VariableDefinition") ?? one?.getChild("PropertyDefinition") ?? one?.getChild("VariableName"),
      );
    const name = nameOf(definition);
    const holder = definition.parent?.name === "DecoratedStatement" ? definition.parent : definition;
    const decorators = holder.getChildren("Decorator").map(spell);
    const command = decorators.find((one) => /^@\w+\.command\b/.test(one));
    if (command) return choice("command", [name, name.replaceAll("_", "-"), ...literalsIn(command).slice(0, 1)]);
    if (!decorators.every((one) => QUIET_DECORATOR.test(one))) return [];
    const owner = holder.parent?.parent?.name.startsWith("Class") ? holder.parent.parent : undefined;
    // The language or a base class may call such a method without naming it.
    const isImplicit = /^(__\w+__|constructor)$/.test(name) || owner?.getChild("ArgList") || owner?.getChild("extends");
    return name ? [{ kind: "function", names: owner && isImplicit ? [name, nameOf(owner)] : [name] }] : [];
  }

  function ofCaseLabels(body: SyntaxNode): Gate[] {
    const words: string[] = [];
    for (let earlier = node.prevSibling; earlier; earlier = earlier.prevSibling) {
      if (earlier.name === "DefaultLabel") return [];
      if (earlier.name === "CaseLabel") words.push(...literalsIn(spell(earlier)));
      else if (words.length > 0) break;
    }
    return choice(spell(body.prevSibling), words);
  }

  /** `parser.set_defaults(func=…)` in Python, and `program.command("…").action(…)` in JavaScript. */
  function ofSubcommand(callee: string, at: number): Gate[] {
    if (callee.endsWith(".action"))
      return choice("command", /\.command\(\s*["'`]([\w:-]+)(?!.*\.command\()/s.exec(callee)?.slice(1) ?? []);
    const [, parser] = /^(\w+)\.set_defaults$/.exec(callee) ?? [];
    const made = parser
      ? source.slice(Math.max(0, source.lastIndexOf(`${parser} = `, at))).slice(0, MAX_CONDITION)
      : callee;
    return callee.endsWith(".set_defaults")
      ? choice("command", /^[^\n]*add_parser\(\s*["']([\w:-]+)/.exec(made)?.slice(1) ?? [])
      : [];
  }

  switch (parent?.name) {
    case "FunctionDefinition":
    case "FunctionDeclaration":
    case "MethodDeclaration":
      return /^(Body|Block)$/.test(node.name) ? ofFunction(parent) : [];
    case "VariableDeclaration":
      return FUNCTION_VALUE.test(node.name)
        ? [{ kind: "function", names: [spell(node.prevSibling?.prevSibling)] }]
        : [];
    case "IfStatement":
      if (node.prevSibling?.name === "else")
        return /^\(?[\w.]*dry_?(run)?\)?$/i.test(spell(parent.firstChild?.nextSibling)) ? [{ kind: "real run" }] : [];
      return /^(el)?if$/.test(node.prevSibling?.prevSibling?.name ?? "")
        ? gatesOfCondition(spell(node.prevSibling))
        : [];
    case "MatchClause":
      return choice(spell(parent.parent?.prevSibling), literalsIn(spell(childrenOf(parent)[1])));
    case "SwitchBody":
      return ofCaseLabels(parent);
    case "DictionaryExpression": {
      const isHandler =
        node.prevSibling?.name === ":" && /^(VariableName|MemberExpression|LambdaExpression)$/.test(node.name);
      return isHandler ? choice(`table ${parent.from}`, literalsIn(spell(node.prevSibling?.prevSibling))) : [];
    }
    case "Property": {
      const key = spell(parent.firstChild).replace(/["']/g, "");
      const isCode = FUNCTION_VALUE.test(node.name) || node.name === "Block";
      if (spell(parent.parent?.parent?.firstChild) === "module.exports")
        return isCode ? [{ kind: "function", names: [key] }] : [];
      return isCode || node.name === "VariableName" ? choice(`table ${parent.parent?.from}`, [key]) : [];
    }
    case "ArgList":
      return ofSubcommand(
        source.slice(Math.max(parent.parent?.from ?? 0, parent.from - 2000), parent.from),
        parent.from,
      );
    case "ExportGroup":
      return [{ kind: "never" }];
    default:
      return [];
  }
}
