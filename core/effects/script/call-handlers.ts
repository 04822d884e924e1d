// Handlers for the kinds of thing that a call in a script can do. Each language's table maps its functions to them.

import { transfer, widens } from "../catalog/files.ts";
import type { EffectKind } from "../effect.ts";
import { isCredential } from "../engine/path-classes.ts";
import { isExact, isUrl, joined, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { isInSkill, noteVariable, type Process, readVariables, touch, within } from "../engine/process.ts";
import type { TouchOptions } from "../engine/touch-options.ts";
import type { Call, Expr, Outline } from "./ir.ts";
import { calledName, receiverOf } from "./names.ts";
import type { Values } from "./values.ts";

/** One call in a script, with all that a handler needs to trace it. */
export interface CallSite {
  call: Call;
  outline: Outline;
  /** The function's dotted name or, for a method of an object that we cannot name, its own. */
  name: string;
  values: Values;
  process: Process;
}

/** Records the effects of one call. */
export type CallHandler = (callSite: CallSite) => void;

/** Which argument a handler looks at: its position, or `self` for the object whose method is called. */
type Slot = number | "self";

/** The keywords by which functions usually take a path, a command or a URL. */
const KEYWORDS = ["file", "path", "filename", "fileName", "name", "src", "dst", "args", "url"];

function argument({ call }: CallSite, slot: Slot): Expr | undefined {
  if (slot === "self") return receiverOf(call);
  const given = call.args.slice(0, slot).find(({ kind }) => kind === "spread") ?? call.args[slot];
  return given && given.kind !== "record" ? given : KEYWORDS.map((key) => call.named.get(key)).filter(Boolean)[0];
}

export const textsAt = (callSite: CallSite, slot: Slot) => callSite.values.of(argument(callSite, slot));

/** Whether code came with a Skill, or may have been written at the bidding of one that is in play. */
export const followsSkill = (process: Process) => isInSkill(process) || process.trace.paths.skills.length > 0;

export const harmless: CallHandler = () => {};
/** A function that always has this effect. The effect's target is the function's name. */
export const causes =
  (kind: EffectKind): CallHandler =>
  ({ name, process }) =>
    process.trace.add(kind, name);
/** A function that does all of these things. */
export const both =
  (...handlers: CallHandler[]): CallHandler =>
  (callSite) => {
    for (const handler of handlers) handler(callSite);
  };

/** A function that reads, writes or deletes the path in `slot`. */
export function touches(kind: "read" | "write" | "delete", slot: Slot = 0, how: TouchOptions = {}): CallHandler {
  return (callSite) => {
    const recursive = how.recursive || callSite.call.named.has("recursive");
    const paths = textsAt(callSite, slot);
    for (const path of paths.length > 0 ? paths : ["."])
      touch(callSite.process, kind, path, { ...how, recursive: recursive && !how.keepsContent });
  };
}

/** A function that reads only the names in a folder. */
export const lists = (slot: Slot = 0) => touches("read", slot, { namesOnly: true });

/** A function like `open(path, mode)`, which reads or writes according to its mode. */
export function opens(slot: Slot = 0): CallHandler {
  return (callSite) => {
    const modes = callSite.values.of(
      callSite.call.named.get("mode") ?? callSite.call.args[slot === "self" ? 0 : slot + 1],
    );
    const writes = modes.some((mode) => /^[bt]?[wax]|^r\w?\+/.test(mode) || !isExact(mode));
    touches(writes ? "write" : "read", slot)(callSite);
  };
}

/** A function that copies or moves the path in `from` to the path in the next argument. */
export function copies(moves: boolean, recursive = false, from: Slot = 0): CallHandler {
  return (callSite) => {
    for (const source of textsAt(callSite, from)) {
      for (const destination of textsAt(callSite, from === "self" ? 0 : 1))
        transfer(callSite.process, source, destination, { moves, recursive });
    }
  };
}

/** A function like `chmod(path, mode)`. */
export function changesMode(slot: Slot = 0): CallHandler {
  return (callSite) => {
    const modes = textsAt(callSite, slot === "self" ? 0 : 1).map((mode) => mode.replace(/^0o/, ""));
    if (modes.some((mode) => !/^[0-7]{3,4}$/.test(mode) || widens(mode))) causes("permissions")(callSite);
    touches("write", slot, { keepsContent: true })(callSite);
  };
}

/**
 * A function that makes a network request. A request with a body, or with unknown text in its URL, counts as sending.
 */
export function reaches(kind: "fetch" | "send"): CallHandler {
  return (callSite) => {
    const urls = [0, 1].flatMap((slot) => textsAt(callSite, slot)).filter(isUrl);
    const hasBody = ["data", "json", "body", "files"].some((key) => callSite.call.named.has(key));
    for (const url of urls.length > 0 ? urls : [callSite.name])
      callSite.process.trace.add(hasBody || !isExact(url) ? "send" : kind, url);
  };
}

export const getsVariable: CallHandler = (callSite) => readVariables(callSite.process, textsAt(callSite, 0));
export const setsVariable: CallHandler = (callSite) => {
  for (const name of textsAt(callSite, 0)) noteVariable(callSite.process, name, UNKNOWN_TEXT);
};

/** Returns the process with these variables set to unknown values. */
export function withVariables(process: Process, names: string[]): Process {
  for (const name of names) noteVariable(process, name, UNKNOWN_TEXT);
  return { ...process, env: new Map([...process.env, ...names.map((name) => [name, UNKNOWN_TEXT] as const)]) };
}

/** Returns the names of the variables that a call's `env` argument may set or drop. */
function variablesGiven({ call, values, process }: CallSite): string[] {
  const env = call.named.get("env");
  if (!env) return [];
  const keys = values.keysOf(env).filter((key) => /^\w+$/.test(key));
  return [...keys, ...[...process.env.keys()].filter((name) => !keys.includes(name) && name !== "PYTHONPATH")];
}

/** A function that starts a program. It takes a line for the shell, a list of words, or a program and a list. */
export function launches(style: "line" | "list"): CallHandler {
  return (callSite) => {
    const { call, values } = callSite;
    const outer = withVariables(callSite.process, variablesGiven(callSite));
    const [first = call.named.get("args"), second] = call.args;
    const [folder = ".", ...otherFolders] = values.of(call.named.get("cwd"));
    const process = { ...within(outer, folder), stdin: UNKNOWN_TEXT };
    process.cwds.push(...otherFolders.flatMap((other) => within(outer, other).cwds));
    const usesShell = style === "line" || values.of(call.named.get("shell")).some((value) => !/^false$/i.test(value));
    const tails = second ? values.listsOf(second) : [];
    const lists = first ? values.listsOf(first) : [];
    const commands =
      lists.length > 0 ? lists : (tails.length > 0 ? tails : [[]]).map((tail) => (first ? [first, ...tail] : []));

    for (const words of commands.map((command) => command.map(values.of))) {
      // Each choice is tried once, and not in every combination.
      for (let turn = 0; turn < Math.max(1, ...words.map(({ length }) => length)); turn++) {
        const argv = words.map((choices) => choices[turn] ?? choices[0] ?? UNKNOWN_SEGMENT);
        if (usesShell && argv[0] === UNKNOWN_TEXT && isInSkill(process))
          process.trace.addIfConfined(
            "privilege",
            `a Skill runs a command that it hides from review, with ${callSite.name}`,
          );
        process.exec(usesShell ? ["sh", "-c", argv.join(" ")] : argv, process);
      }
    }
  };
}

/** A function that unpacks an archive into a folder. */
export const extracts: CallHandler = (callSite) => touches("write", 0, { recursive: true })(callSite);

/** A method like `Path.glob(pattern)`. */
export const globs: CallHandler = (callSite) => {
  for (const folder of textsAt(callSite, "self"))
    for (const rest of textsAt(callSite, 0)) touch(callSite.process, "read", joined(folder, rest), { namesOnly: true });
};

const SAVES =
  /^(save|to_|toFile|write|export|dump|output|imwrite|render|Canvas|\w*DocTemplate|\w*Writer|Workbook|FileHandler|basicConfig|FileIO|connect)/;
const LOADS =
  /open|read|load|parse|from_|picture|image|font|^(Document|Presentation|ExcelFile|convert\w*|sharp|append|merge|input|add)$/i;

/**
 * The handler for a function that is in no table, which guesses from its name whether it loads or saves a file. Its
 * argument may be data, so only a clear path counts.
 */
export const mayTouchFiles: CallHandler = ({ call, values, process }) => {
  const name = calledName(call);
  const kind = SAVES.test(name) ? "write" : LOADS.test(name) ? "read" : undefined;
  if (!kind || /^(write|writelines|writerows?|writestr|append|add|dumps|loads)$/.test(name)) return;
  const isSure = /^(save|savefig|to_(csv|excel|json|parquet)|toFile|writeFile)$/.test(name);
  for (const value of [call.args[0], ...KEYWORDS.map((key) => call.named.get(key))].flatMap(values.of)) {
    const isPath =
      /^[^\n<>]{1,500}$/.test(value) &&
      (isUrl(value) || /^(\/\w|\.\.\/)|\.\w{2,4}$/.test(value) || isCredential(value));
    // A question that rests on a guess must rest on a good one: a real file name, and a function that surely saves.
    const isWeak = !/\.\w{2,5}$|\/\./.test(value) || (kind === "write" && !isSure);
    if (process.trace.paths.confined && isWeak && !(isUrl(value) && /^(read_|open|load|from_)/.test(name))) continue;
    if (isPath ? isSure || !value.includes(UNKNOWN_TEXT) : isSure && value === UNKNOWN_SEGMENT)
      touch(process, kind, value);
  }
};

/** Expands `{"a b": handler}` into a row for each name. A name that ends in `.*` stands for everything under it. */
export function handlerRows(table: Record<string, CallHandler>, prefix = ""): [string, CallHandler][] {
  return Object.entries(table).flatMap(([names, handler]) =>
    names.split(" ").map((name): [string, CallHandler] => [prefix + name, handler]),
  );
}

/** Splits a list of module names at white space. */
export const moduleSet = (names: string) => new Set(names.trim().split(/\s+/));

/** What the analysis knows about one language's modules and functions. */
export interface Library {
  /** Modules that only compute, or work on files that they are given. */
  safeModules: ReadonlySet<string>;
  /** Modules that can do more. Each use must be in `functions`, or it is not understood. */
  trackedModules: ReadonlySet<string>;
  functions: ReadonlyMap<string, CallHandler>;
  methods: ReadonlyMap<string, CallHandler>;
  /** The dotted name of the environment variables, such as `os.environ`. */
  environment: string;
  /** Members through which code can reach anything without naming it. */
  escapes: RegExp;
}
