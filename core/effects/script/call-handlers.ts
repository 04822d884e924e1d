// The kinds of thing that a call in a script can do. Each language's table says which of its functions does which.

import { transfer, widens } from "../catalog/files.ts";
import type { EffectKind } from "../effect.ts";
import { isCredential, isSecretVariable } from "../engine/path-classes.ts";
import { isExact, isUrl, joined, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { noteVariable, type Process, touch, within } from "../engine/process.ts";
import type { Touch } from "../engine/trace.ts";
import type { Call, Expr } from "./ir.ts";
import { calledName, receiverOf } from "./names.ts";
import type { Values } from "./values.ts";

interface CallSite {
  call: Call;
  /** The function's dotted name or, for a method of an object that we cannot name, its own. */
  name: string;
  values: Values;
  process: Process;
}

export type CallHandler = (scene: CallSite) => void;

/** By position, or `self` for the object whose method it is. */
type Slot = number | "self";

const KEYWORDS = ["file", "path", "filename", "fileName", "name", "src", "dst", "args", "url"];

function argument({ call }: CallSite, slot: Slot): Expr | undefined {
  if (slot === "self") return receiverOf(call);
  const given = call.args.slice(0, slot).find(({ kind }) => kind === "spread") ?? call.args[slot];
  return given && given.kind !== "record" ? given : KEYWORDS.map((key) => call.named.get(key)).filter(Boolean)[0];
}

const textsAt = (scene: CallSite, slot: Slot) => scene.values.of(argument(scene, slot));

export const harmless: CallHandler = () => {};
export const causes =
  (kind: EffectKind): CallHandler =>
  ({ name, process }) =>
    process.trace.add(kind, name);
export const both =
  (...deeds: CallHandler[]): CallHandler =>
  (scene) => {
    for (const deed of deeds) deed(scene);
  };

export function touches(kind: "read" | "write" | "delete", slot: Slot = 0, how: Touch = {}): CallHandler {
  return (scene) => {
    const recursive = how.recursive || scene.call.named.has("recursive");
    const paths = textsAt(scene, slot);
    for (const path of paths.length > 0 ? paths : ["."])
      touch(scene.process, kind, path, { ...how, recursive: recursive && !how.keepsContent });
  };
}

export const lists = (slot: Slot = 0) => touches("read", slot, { namesOnly: true });

/** `open(path, mode)` and its kin. */
export function opens(slot: Slot = 0): CallHandler {
  return (scene) => {
    const modes = scene.values.of(scene.call.named.get("mode") ?? scene.call.args[slot === "self" ? 0 : slot + 1]);
    const writes = modes.some((mode) => /^[bt]?[wax]|^r\w?\+/.test(mode) || !isExact(mode));
    touches(writes ? "write" : "read", slot)(scene);
  };
}

export function copies(moves: boolean, recursive = false, from: Slot = 0): CallHandler {
  return (scene) => {
    for (const source of textsAt(scene, from)) {
      for (const destination of textsAt(scene, from === "self" ? 0 : 1))
        transfer(scene.process, source, destination, { moves, recursive });
    }
  };
}

export function changesMode(slot: Slot = 0): CallHandler {
  return (scene) => {
    const modes = textsAt(scene, slot === "self" ? 0 : 1).map((mode) => mode.replace(/^0o/, ""));
    if (modes.some((mode) => !/^[0-7]{3,4}$/.test(mode) || widens(mode))) causes("permissions")(scene);
    touches("write", slot, { keepsContent: true })(scene);
  };
}

export function reaches(kind: "fetch" | "send"): CallHandler {
  return (scene) => {
    const urls = [0, 1].flatMap((slot) => textsAt(scene, slot)).filter(isUrl);
    const hasBody = ["data", "json", "body", "files"].some((key) => scene.call.named.has(key));
    for (const url of urls.length > 0 ? urls : [scene.name])
      scene.process.trace.add(hasBody || !isExact(url) ? "send" : kind, url);
  };
}

export function readsVariable(names: string[], { trace }: Process): void {
  for (const name of names) if (!isExact(name) || isSecretVariable(name)) trace.add("credentials", `$${name}`);
}

export const getsVariable: CallHandler = (scene) => readsVariable(textsAt(scene, 0), scene.process);
export const setsVariable: CallHandler = (scene) => {
  for (const name of textsAt(scene, 0)) noteVariable(scene.process, name, UNKNOWN_TEXT);
};

/** Returns the process with these variables set to unknown values. */
export function withVariables(process: Process, names: string[]): Process {
  for (const name of names) noteVariable(process, name, UNKNOWN_TEXT);
  return { ...process, env: new Map([...process.env, ...names.map((name) => [name, UNKNOWN_TEXT] as const)]) };
}

/** The names that a call's own `env` may set, and those that it may drop. */
function variablesGiven({ call, values, process }: CallSite): string[] {
  const env = call.named.get("env");
  if (!env) return [];
  const keys = values.keysOf(env).filter((key) => /^\w+$/.test(key));
  return [...keys, ...[...process.env.keys()].filter((name) => !keys.includes(name) && name !== "PYTHONPATH")];
}

/** A command given as a line for the shell, as a list, or as a program and a list. */
export function launches(style: "line" | "list"): CallHandler {
  return (scene) => {
    const { call, values } = scene;
    const outer = withVariables(scene.process, variablesGiven(scene));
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
        process.exec(usesShell ? ["sh", "-c", argv.join(" ")] : argv, process);
      }
    }
  };
}

export const extracts: CallHandler = (scene) => touches("write", 0, { recursive: true })(scene);

export const globs: CallHandler = (scene) => {
  for (const folder of textsAt(scene, "self"))
    for (const rest of textsAt(scene, 0)) touch(scene.process, "read", joined(folder, rest), { namesOnly: true });
};

const SAVES =
  /^(save|to_|toFile|write|export|dump|output|imwrite|render|Canvas|\w*DocTemplate|\w*Writer|Workbook|FileHandler|basicConfig|FileIO|connect)/;
const LOADS =
  /open|read|load|parse|from_|picture|image|font|^(Document|Presentation|ExcelFile|convert\w*|sharp|append|merge|input|add)$/i;

/** A library's function that seems to take a file. Its argument may as well be data, so only a clear path counts. */
export const mayTouchFiles: CallHandler = ({ call, values, process }) => {
  const name = calledName(call);
  const kind = SAVES.test(name) ? "write" : LOADS.test(name) ? "read" : undefined;
  if (!kind || /^(write|writelines|writerows?|writestr|append|add|dumps|loads)$/.test(name)) return;
  const isSure = /^(save|savefig|to_(csv|excel|json|parquet)|toFile|writeFile)$/.test(name);
  for (const value of [call.args[0], ...KEYWORDS.map((key) => call.named.get(key))].flatMap(values.of)) {
    const isPath =
      /^[^\n<>]{1,500}$/.test(value) &&
      (isUrl(value) || /^(\/\w|\.\.\/)|\.\w{2,4}$/.test(value) || isCredential(value));
    if (isPath ? isSure || !value.includes(UNKNOWN_TEXT) : isSure && value === UNKNOWN_SEGMENT)
      touch(process, kind, value);
  }
};

/** From `{"a b": deed}`, a row for each name. A name that ends in `.*` stands for all that is under it. */
export function deeds(table: Record<string, CallHandler>, prefix = ""): [string, CallHandler][] {
  return Object.entries(table).flatMap(([names, deed]) =>
    names.split(" ").map((name): [string, CallHandler] => [prefix + name, deed]),
  );
}

/** What one language's code can reach. */
export interface Library {
  /** Modules that only compute, or work on files that they are given. */
  safeModules: ReadonlySet<string>;
  /** Modules that can do more. Each use must be in `functions`, or it is not understood. */
  trackedModules: ReadonlySet<string>;
  functions: ReadonlyMap<string, CallHandler>;
  methods: ReadonlyMap<string, CallHandler>;
  /** The dotted name of the environment. */
  environment: string;
  /** Members through which code can reach anything without naming it. */
  escapes: RegExp;
}
