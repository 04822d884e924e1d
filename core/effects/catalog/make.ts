// Makefiles of plain variables and rules. One that uses make's own functions or includes is not understood.
import { couldBe, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn } from "../engine/process.ts";
import type { Call, Programs } from "./spec.ts";

const MAX_NESTING = 8;

interface Rule {
  targets: string[];
  needs: string[];
  recipe: string[];
}

type Variables = Map<string, string>;

function expand(text: string, variables: Variables, process: Process, depth = 0): string {
  return text.replace(/\$(?:\(([^()]*)\)|\{([^{}]*)\}|(.))/g, (whole, round, curly, letter) => {
    const name: string = round ?? curly ?? letter;
    process.trace.spend();
    if (name === "$") return name;
    const value = variables.get(name);
    if (value !== undefined && depth < MAX_NESTING) return expand(value, variables, process, depth + 1);
    // What the Makefile does not set comes from the environment, as the shell's variables do.
    if (value === undefined && /^\w+$/.test(name)) return `$\{${name}:-}`;
    process.trace.notUnderstood(`${whole} in a Makefile`);
    return UNKNOWN_TEXT;
  });
}

function readRules(text: string, variables: Variables, given: Variables, process: Process): Rule[] {
  const rules: Rule[] = [];
  const words = (list: string) => expand(list, variables, process).split(/\s+/).filter(Boolean);
  for (const line of text.replaceAll(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const plain = line.replace(/#.*/, "").trim();
    const [, name, sign, value = ""] = /^(?!SHELL|MAKE)(\w+)\s*([:?+]?)=\s*(.*)$/.exec(plain) ?? [];
    const [, targets, needs = ""] = /^([^:=;]+):([^:=;]*)$/.exec(plain) ?? [];
    if (line.startsWith("\t")) rules.at(-1)?.recipe.push(line.replace(/^[\s@+-]+/, ""));
    else if (name) {
      // Expanded now for what it may run, even if nothing uses it.
      expand(value, variables, process);
      variables.set(name, given.get(name) ?? (sign === "+" ? `${variables.get(name) ?? ""} ${value}` : value));
    } else if (targets) rules.push({ targets: words(targets), needs: words(needs), recipe: [] });
    else if (plain) process.trace.notUnderstood(`this line of a Makefile: ${plain}`);
  }
  return rules;
}

function traceMake(options: Call, process: Process): void {
  const { trace } = process;
  const named = options.values("-f");
  const usual = ["GNUmakefile", "makefile"].filter((name) => trace.exists(pathIn(process, name)));
  if (named.length > 1) trace.notUnderstood("make with more than one Makefile's rules");

  // The word after -j or -l is their value only if it is a number.
  const operands = [
    ...options.values("-j -l").filter((word) => !/^[\d.]+$/.test(word) && word !== UNKNOWN_SEGMENT),
    ...options.operands,
  ];
  const given: Variables = new Map(
    operands.flatMap((word) => (word.includes("=") ? [word.split(/=(.*)/s, 2) as [string, string]] : [])),
  );
  if ([...given.keys()].some((name) => !/^(?!SHELL|MAKE)\w+$/.test(name)))
    trace.notUnderstood("make with its own settings");
  const variables = new Map([["CC", "cc"], ["RM", "rm -f"], ["MAKE", "make"], ["*", UNKNOWN_SEGMENT], ...given]);
  const file = named[0] ?? usual[0] ?? "Makefile";
  const rules = readRules(trace.loadScript(pathIn(process, file)) ?? "", variables, given, process);
  const goals = operands.filter((word) => !word.includes("="));
  const first = rules.flatMap(({ targets }) => targets).find((target) => !target.startsWith("."));

  // Make also remakes the Makefile, if there is a rule for that.
  const wanted = new Set([file, ...(goals.length > 0 ? goals : [first ?? ""])]);
  for (const goal of wanted) {
    for (const { targets, needs, recipe } of rules) {
      trace.spend();
      if (!targets.some((target) => target === ".DEFAULT" || couldBe(target.replace("%", "*"), goal))) continue;
      const inputs = needs.map((need) => need.replace("%", UNKNOWN_SEGMENT));
      const automatic = new Map([...variables, ["@", goal], ["<", inputs[0] ?? ""], ["^", inputs.join(" ")]]);
      for (const need of inputs) wanted.add(need);
      for (const line of recipe)
        process.exec(["sh", "-c", expand(line, automatic, process)], { ...process, isRecipe: true });
    }
  }
}

export const MAKE: Programs = {
  make: {
    isTool: true,
    syntax: "gnu",
    operands: "text",
    flags: {
      switch: `-B|--always-make -d -i|--ignore-errors -k|--keep-going -n|--just-print|--dry-run|--recon
        -p|--print-data-base -q|--question -r|--no-builtin-rules -R|--no-builtin-variables -s|--silent|--quiet
        -S|--no-keep-going|--stop --trace -w|--print-directory --no-print-directory --warn-undefined-variables`,
      optional: "--debug -O|--output-sync",
      maybe: "-j|--jobs -l|--load-average",
      reads: "-f|--file|--makefile",
      folder: "-C|--directory",
      runs: "-E|--eval",
    },
    trace: traceMake,
  },
};
