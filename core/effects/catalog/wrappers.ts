// Programs that run the rest of their arguments.
import { HARMLESS_IF_CONFINED } from "../effect.ts";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { noteVariable, type Process, readEnvironment } from "../engine/process.ts";
import type { Flags, ProgramSpec, Programs } from "./spec.ts";

const launch = (argv: string[], process: Process) => (argv.length > 0 ? process.exec(argv, process) : "");

/** Runs its operands as a command, apart from the first `ownOperands` of them. */
const wrapper = (flags: Flags, ownOperands = 0): ProgramSpec => ({
  syntax: "gnu",
  inOrder: true,
  // The program that it starts judges the operands.
  operands: "command",
  flags,
  trace: ({ operands }, process) => launch(operands.slice(ownOperands), process),
});

/** Takes the leading `NAME=value` words into the environment, and returns the command after them. */
function withAssignments(operands: string[], process: Process): [command: string[], process: Process] {
  const env = new Map(process.env);
  const end = operands.findIndex((word) => !word.includes("="));
  for (const word of end < 0 ? operands : operands.slice(0, end)) {
    const [name = "", ...value] = word.split("=");
    noteVariable(process, name, value.join("="));
    env.set(name, value.join("="));
  }
  return [end < 0 ? [] : operands.slice(end), { ...process, env }];
}

/** Makes these variables unknown. Merely removing one, such as HOME, would bring back its usual value. */
const forgetting = (names: string[], process: Process): Process => ({
  ...process,
  env: new Map([...process.env, ...names.map((name) => [name, UNKNOWN_TEXT] as const)]),
});

const withoutEnvironment = (process: Process) =>
  forgetting([...process.env.keys(), "HOME", "TMPDIR", "CLAUDE_PROJECT_DIR"], process);

const env: ProgramSpec = {
  ...wrapper({
    switch: "-i|--ignore-environment -0|--null -v|--debug",
    text: "-u|--unset",
    folder: "-C|--chdir",
    runs: "-S|--split-string",
  }),
  trace({ has, values, operands }, outer) {
    const cleared = has("-i") ? withoutEnvironment(outer) : outer;
    const [command, process] = withAssignments(operands, forgetting(values("-u"), cleared));
    return command.length > 0 ? launch(command, process) : readEnvironment(process);
  },
};

const xargs: ProgramSpec = {
  ...wrapper({
    switch: "-0|--null -o|--open-tty -p|--interactive -r|--no-run-if-empty -t|--verbose -x|--exit",
    optional: "-e|--eof -i|--replace -l|--max-lines",
    value: "-d|--delimiter -E -I -J -L -n|--max-args -P|--max-procs -R -s|--max-chars -S",
    lists: "-a|--arg-file",
  }),
  trace({ has, values, operands }, process) {
    const command = operands.length > 0 ? operands : ["echo"];
    const separators = values("-d").filter((separator) => separator.length === 1);
    const input = separators.reduce((text, separator) => text.replaceAll(separator, " "), process.stdin);
    // Unless a separator is given, xargs removes quotes and backslashes.
    const unquoted = has("-0 -d") ? input : input.replaceAll(/["'\\]/g, "");
    const items = has("-a") ? [UNKNOWN_TEXT] : unquoted.split(/[\s\0]+/).filter(Boolean);
    const hole = values("-I -J -i").at(-1) ?? (has("-i") ? "{}" : undefined);
    const commands = hole
      ? items.map((item) => command.map((word) => word.replaceAll(hole, () => item)))
      : [[...command, ...items]];
    // A later -n or -L cancels the replacement, and the items are then appended.
    if (hole && has("-J -L -l -n")) commands.push([...command, ...items]);
    for (const argv of commands) launch(argv, { ...process, stdin: "" });
  },
};

const outlivesCall = (flags: Flags): ProgramSpec => ({
  ...wrapper(flags),
  trace({ name, operands }, process) {
    process.trace.add("persistence", `${name} ${operands[0]}, which outlives the call`, HARMLESS_IF_CONFINED);
    return launch(operands, process);
  },
});

const takesPrivilege = (flags: Flags): ProgramSpec => ({
  ...wrapper(flags),
  trace({ name, operands }, process) {
    process.trace.add("privilege", name, { needsMachine: true });
    return launch(...withAssignments(operands, process));
  },
});

export const WRAPPERS: Programs = {
  env,
  xargs,
  exec: wrapper({ switch: "-l", value: "-a" }),
  time: wrapper({
    switch: "-p|--portability -v|--verbose -a|--append -q|--quiet -l -h",
    text: "-f|--format",
    writes: "-o|--output",
  }),
  nice: wrapper({ switch: "-NUM", value: "-n|--adjustment" }),
  ionice: wrapper({ switch: "-t|--ignore", value: "-c|--class -n|--classdata" }),
  stdbuf: wrapper({ value: "-i|--input -o|--output -e|--error" }),
  "xvfb-run": wrapper({
    switch: "-a|--auto-servernum -d|--auto-display",
    value: "-n|--server-num -s|--server-args -w|--wait",
    writes: "-e|--error-file -f|--auth-file",
  }),
  timeout: wrapper({ switch: "--preserve-status --foreground -v|--verbose", value: "-k|--kill-after -s|--signal" }, 1),
  command: {
    ...wrapper({ switch: "-p -v -V" }),
    trace: ({ has, operands }, process) => (has("-v -V") ? `/usr/bin/${operands[0]}\n` : launch(operands, process)),
  },
  nohup: outlivesCall({}),
  setsid: outlivesCall({ switch: "-c|--ctty -f|--fork -w|--wait" }),
  sudo: takesPrivilege({
    switch: `-A|--askpass -b|--background -E -H|--set-home -i|--login -k|--reset-timestamp -l|--list
      -n|--non-interactive -s|--shell -S|--stdin -v|--validate`,
    optional: "--preserve-env",
    value: "-u|--user -g|--group -C|--close-from",
    text: "-p|--prompt",
    folder: "-D|--chdir",
  }),
  doas: takesPrivilege({ switch: "-n -s", value: "-u" }),
  pkexec: takesPrivilege({ value: "--user" }),
  su: {
    syntax: "gnu",
    operands: "value",
    flags: { switch: "-l|--login -m|-p|--preserve-environment", text: "-c|--command", runs: "-s|--shell" },
    trace({ values }, process) {
      process.trace.add("privilege", "su", { needsMachine: true });
      for (const text of values("-c")) launch(["sh", "-c", text], process);
    },
  },
};
