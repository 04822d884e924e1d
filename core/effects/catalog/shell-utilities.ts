// Small utilities that scripts use for their output or their exit status.

import { baseName, parentOf, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn, readEnvironment, readVariables } from "../engine/process.ts";
import { type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

/** Any other escape could spell a command that we would not recognise. */
const unescaped = (text: string) =>
  text.replace(/\\(.)/gs, (_, letter: string) => ({ n: "\n", t: "\t", "\\": "\\" })[letter] ?? UNKNOWN_TEXT);

/** For a confined call, spells out the numbered escapes in which a command could be hidden. */
const revealed = (text: string, { trace }: Process) =>
  trace.paths.confined
    ? text.replace(/\\(?:x([\da-f]{2})|0?([0-7]{3}))/gi, (_, hex, octal) =>
        String.fromCharCode(Number.parseInt(hex ?? octal, hex ? 16 : 8)),
      )
    : text;

const echo: ProgramSpec = {
  syntax: "none",
  operands: "text",
  trace({ args }, process) {
    const flags = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    // Whether backslashes mean anything depends on the shell, so they are taken to.
    return `${unescaped(revealed(args.slice(flags < 0 ? args.length : flags).join(" "), process))}\n`;
  },
};

const printf: ProgramSpec = {
  syntax: "none",
  operands: "text",
  trace({ args }, process) {
    const [format = "", ...values] = args[0] === "--" ? args.slice(1) : args;
    if (args[0]?.startsWith("-v")) process.trace.notUnderstood("printf into a variable");
    let output = "";
    do
      output += unescaped(revealed(format, process)).replace(/%(%|[-\d.]*\w)/g, (hole) =>
        hole === "%%" ? "%" : hole.endsWith("b") ? unescaped(values.shift() ?? "") : (values.shift() ?? ""),
      );
    while (values.length > 0 && /%[-\d.]*\w/.test(format.replaceAll("%%", "")));
    return output;
  },
};

const basename: ProgramSpec = {
  syntax: "gnu",
  operands: "text",
  flags: { switch: "-a|--multiple -z|--zero", text: "-s|--suffix" },
  trace({ has, values, operands }) {
    const [paths, [suffix = ""]] = has("-a -s") ? [operands, values("-s")] : [operands.slice(0, 1), operands.slice(1)];
    const names = paths.map((path) => baseName(path).replaceAll("*", UNKNOWN_SEGMENT));
    return names.map((name) => `${suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name}\n`).join("");
  },
};

/** What a format such as `log-%Y` prints: its own text, with a name in place of each directive. */
const formatted = (format = UNKNOWN_SEGMENT) => format.replaceAll(/(%[-_^#+ \d.:]*[EO]?[a-z])+/gi, UNKNOWN_SEGMENT);

const date: ProgramSpec = {
  syntax: "gnu",
  operands: "text",
  flags: {
    switch: "--debug -j -R|--rfc-email -u|--utc|--universal",
    optional: "-I|--iso-8601",
    value: "-d|--date --rfc-3339 -v",
    names: "-r|--reference",
    reads: "-f|--file",
  },
  trace({ has, operands }, { trace }) {
    // With -j, which only macOS has, an operand is a date to print.
    if (!has("-j") && operands.some((operand) => !operand.startsWith("+")))
      trace.notUnderstood("date setting the clock");
    // A line that is no date is printed back in the error.
    if (has("-f") && !has("-j")) return UNKNOWN_TEXT;
    return formatted(operands.find((operand) => operand.startsWith("+"))?.slice(1));
  },
};

/** Prints a short fact about the machine or a number, and opens none of its operands. */
const printsFact = (flags: Flags = {}): ProgramSpec => ({ operands: "value", flags, prints: UNKNOWN_SEGMENT });

const findsProgram = (switches: string): ProgramSpec => ({
  operands: "value",
  flags: { switch: switches },
  trace: ({ operands }) => `/usr/bin/${operands.at(-1)}\n`,
});

export const SHELL_UTILITIES: Programs = {
  echo,
  printf,
  basename,
  date,
  // None of these has flags that could name a file. The operators of `test` look only at names and modes.
  ...named("true false : exit return break continue test [ let getopts", {
    syntax: "none",
    operands: "text",
    prints: "",
  }),
  expr: {
    syntax: "none",
    operands: "text",
    // Arithmetic gives a number. The other operators may give back any part of an operand.
    trace: ({ args }) =>
      args.length > 2 && args.every((arg, at) => at % 2 === 0 || /^[-+*/%]$/.test(arg))
        ? UNKNOWN_SEGMENT
        : UNKNOWN_TEXT,
  },
  sleep: { operands: "value", prints: "" },
  wait: { operands: "value", flags: { switch: "-f -n" }, prints: "" },
  shopt: { operands: "value", flags: { switch: "-o -p -q -s -u" }, prints: "" },
  hash: { operands: "value", flags: { switch: "-d -l -r -t" }, prints: "" },
  clear: { operands: "value", flags: { switch: "-x" }, prints: "" },
  tput: { operands: "value", flags: { switch: "-x", value: "-T" }, prints: "" },
  seq: {
    inOrder: true,
    operands: "value",
    flags: { switch: "-NUM -. -w|--equal-width", text: "-f|--format -s|--separator" },
    trace: ({ values }) => [formatted(values("-f").at(-1)), ...values("-s")].join(""),
  },
  bc: {
    operands: "read",
    flags: { switch: "-l|--mathlib -q|--quiet -s|--standard -w|--warn" },
    prints: UNKNOWN_SEGMENT,
  },
  whoami: printsFact(),
  id: printsFact({ switch: "-g|--group -G|--groups -n|--name -r|--real -u|--user" }),
  uname: printsFact({
    switch: `-a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version -m|--machine
      -p|--processor -i|--hardware-platform -o|--operating-system`,
  }),
  nproc: printsFact({ switch: "--all", value: "--ignore" }),
  uptime: printsFact({ switch: "-p|--pretty -s|--since" }),
  arch: {
    ...printsFact(),
    // On macOS, its operands are a command to run.
    trace: ({ operands }, process) => (operands.length > 0 ? process.exec(operands, process) : undefined),
  },
  free: printsFact({
    switch: "-b|--bytes -k|--kibi -m|--mebi -g|--gibi --kilo --mega --giga -h|--human --si -l -t|--total -w|--wide",
    value: "-s|--seconds -c|--count",
  }),
  locale: printsFact({ switch: "-a|--all-locales -m|--charmaps -c|--category-name -k|--keyword-name -v|--verbose" }),
  "fc-list": printsFact({ switch: "-b|--brief -q|--quiet -v|--verbose", text: "-f|--format" }),
  "fc-match": printsFact({ switch: "-a|--all -b|--brief -s|--sort -v|--verbose", text: "-f|--format" }),
  cal: printsFact({ switch: "-1 -3 -h -j -w -y", value: "-A -B -d -m" }),
  tr: {
    syntax: "gnu",
    inOrder: true,
    operands: "text",
    flags: { switch: "-c|-C|--complement -d|--delete -s|--squeeze-repeats -t|--truncate-set1" },
    // `wc -l | tr -d ' '` is still a number.
    trace: ({ has, operands }, { stdin }) =>
      has("-d") && operands.length === 1 && stdin.trim() === UNKNOWN_SEGMENT ? UNKNOWN_SEGMENT : undefined,
  },
  pwd: { operands: "value", flags: { switch: "-L -P" }, trace: (_, process) => `${pathIn(process, ".")}\n` },
  dirname: {
    operands: "text",
    flags: { switch: "-z|--zero" },
    trace: ({ operands }) => operands.map((path) => `${parentOf(path)}\n`).join(""),
  },
  which: findsProgram("-a -s"),
  type: findsProgram("-a -f -p -P -t"),
  whereis: findsProgram("-b -m -s"),
  printenv: {
    operands: "value",
    flags: { switch: "-0|--null" },
    trace: ({ operands }, process) =>
      operands.length > 0 ? readVariables(process, operands) : readEnvironment(process),
  },
};
