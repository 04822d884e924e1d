// Gives a Python script's arguments to the options that it declares, so that its input is not taken for its output.
import { type Call, type Expr, type Outline, text } from "./ir.ts";
import { calledName, receiverOf } from "./names.ts";

/** By the name of each option, the values that it may have. An option that is absent and has no default has none. */
export type Options = ReadonlyMap<string, Expr[]>;

const literal = (expr: Expr | undefined) => (expr?.kind === "text" ? expr.text : undefined);

function declared(call: Call) {
  const spellings = call.args.flatMap((arg) => literal(arg) ?? []);
  const [action = "", nargs, dest] = ["action", "nargs", "dest"].map((key) => literal(call.named.get(key)));
  const longest = spellings.find((spelling) => spelling.startsWith("--")) ?? spellings[0] ?? "";
  const parser = receiverOf(call);
  return {
    spellings,
    name: dest ?? longest.replace(/^-+/, "").replaceAll("-", "_"),
    isPositional: !longest.startsWith("-"),
    isSwitch: /^store_(true|false|const)$|^count$/.test(action),
    takesMany: nargs !== undefined && nargs !== "?",
    fallback: action === "store_false" ? text("True") : call.named.get("default"),
    parser: parser?.kind === "name" ? parser.name : "",
  };
}

export function optionsOf({ calls }: Outline, args: string[]): Options {
  const all = calls.filter((call) => calledName(call) === "add_argument").map(declared);
  const subcommands = calls.filter((call) => calledName(call) === "add_parser").map((call) => literal(call.args[0]));
  const options = new Map(all.map(({ name }) => [name, [] as Expr[]]));
  const operands: string[] = [];

  let filling: (typeof all)[number] | undefined;
  for (const arg of args.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word)) {
    if (/^--?[a-z]/i.test(arg)) {
      // argparse takes any abbreviation of a long flag.
      const isMeant = (spelling: string) => spelling === arg || (arg.startsWith("--") && spelling.startsWith(arg));
      const meant = all.filter(({ spellings }) => spellings.some(isMeant));
      for (const { name } of meant.filter(({ isSwitch }) => isSwitch)) options.get(name)?.push(text("True"));
      filling =
        meant.find(({ spellings, isSwitch }) => !isSwitch && spellings.includes(arg)) ??
        meant.find(({ isSwitch }) => !isSwitch);
    } else if (filling) {
      options.get(filling.name)?.push(text(arg));
      if (!filling.takesMany) filling = undefined;
    } else if (!subcommands.includes(arg)) operands.push(arg);
  }

  for (const option of all.filter(({ isPositional }) => isPositional)) {
    const fellows = all.filter(({ isPositional, parser }) => isPositional && parser === option.parser);
    const at = fellows.indexOf(option);
    const isInOrder = !fellows.some(({ takesMany }) => takesMany) && (subcommands.length === 0 || at < operands.length);
    options.get(option.name)?.push(...(isInOrder ? operands.slice(at, at + 1) : operands).map(text));
  }
  const absent = all.filter(({ name }) => options.get(name)?.length === 0);
  for (const { name, fallback } of absent)
    if (fallback && literal(fallback) !== "False" && !(fallback.kind === "either" && fallback.items.length === 0))
      options.get(name)?.push(fallback);
  for (const call of calls.filter((one) => calledName(one) === "set_defaults"))
    for (const [name, value] of call.named) if (literal(value) !== "False") options.get(name)?.push(value);
  return options;
}
