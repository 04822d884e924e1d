// The shape of the tables that describe programs. The tables are data, so tests can list them and try every flag.
import type { Details, EffectKind } from "../effect.ts";
import type { Process } from "../engine/process.ts";

/** What a flag takes, and what the program does with it. */
export type FlagKind =
  /** No value. */
  | "switch"
  /** A value only if it is attached, as in `--color=never` or `-i.bak`. */
  | "optional"
  /** A value that is attached, or else the next word unless that is a flag. */
  | "maybe"
  /** A setting, such as a number or a format. */
  | "value"
  /** Free text, such as a pattern or a message. Unlike a value, it may spell the name of a secret. */
  | "text"
  /** Two words of text, as in `jq --arg name value`. */
  | "pair"
  /** Words of text up to the next flag, as in `zip -x a b`. */
  | "patterns"
  /** A command up to `;` or `{} +`, as in `find -exec`. */
  | "command"
  /** A path of which only the name, size or date is read. */
  | "names"
  | "reads"
  | "writes"
  /** The folder that the program works in. */
  | "folder"
  /** A value that the program's own `trace` function judges. */
  | "traced"
  /** A file that names further files or flags. The call is not understood. */
  | "lists"
  /** A program, plugin or script that the analysis does not follow. The call is not understood. */
  | "runs";

/**
 * Flags by kind. White space separates flags, and `|` joins the spellings of one flag: `-n|--lines -c|--bytes`.
 * `-NUM` stands for any number. In the `words` syntax, `-I*` means that the value may be attached.
 */
export type Flags = Partial<Record<FlagKind, string>>;

/**
 * What a program does with an operand. `names`, `value` and `text` mean what they mean for a flag. With `traced`,
 * the program's own `trace` function says. A `command` is traced too, as another program with a table of its own.
 */
export type OperandRole = "read" | "names" | "write" | "delete" | "value" | "text" | "traced" | "command";

export interface ProgramSpec {
  /** Every flag that is understood. Several groups are joined. */
  flags?: Flags | Flags[];
  /** Flags that mean something else on macOS or in BusyBox. A call that uses one is traced both ways. */
  elsewhere?: Flags;
  /**
   * By default, flags are read as getopt reads them: `-abc` is three flags. `gnu` also takes any unambiguous
   * abbreviation of a long flag. In `words`, `-abc` is one flag. In `none`, every word is an operand.
   */
  syntax?: "gnu" | "words" | "none";
  /** `--no-x` is understood for every flag `--x`, and switches it off again. */
  negates?: true;
  /** The first operand ends the flags, as for a program that goes on to run another. */
  inOrder?: true;
  /** Flags after which every word is an operand. */
  lastFlags?: string;
  /** The first word may be flags with no dash, as in `tar czf`. */
  dashless?: true;
  /** A word `@file` stands for the words in that file. */
  responseFiles?: true;

  operands: OperandRole;
  /** The role of the last operand, if there are several. */
  lastOperand?: OperandRole;
  /** Flags that give the operands another role. The first entry that applies wins. */
  operandsWith?: Record<string, OperandRole>;
  /** With no operand, the program works on the current folder. */
  defaultsToHere?: true;
  /** The program goes into folders: always, or with one of these flags. */
  recursive?: true | string;
  /**
   * In a folder or under a glob, the program shows no secret: it opens only source files, or prints only counts or
   * digests.
   */
  selective?: true;

  subcommands?: Record<string, ProgramSpec>;
  /** Reads all the arguments afresh when they name no subcommand. Without it, such a call is not understood. */
  otherwise?: ProgramSpec;

  /** The program is not a simple utility, so a Skill needs the permission `run`. */
  isTool?: true;
  /** An effect of every call. Its target is the command line. */
  effect?: EffectKind;
  /** What else is known of that effect. */
  details?: Details;
  /** Records such an effect where that takes more than a table. It runs before the flags and operands are traced. */
  before?(call: Call, process: Process): void;
  /** The output, if that is always the same pattern. */
  prints?: string;
  /** Records what the table cannot express, and returns the output if that can be known. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most programs have no output worth knowing, and return nothing
  trace?(call: Call, process: Process): string | void;
}

export type Programs = Record<string, ProgramSpec>;

export interface Flag {
  spellings: string[];
  kind: FlagKind;
}

/** One flag with its values, or one operand, which has no `flag`. */
export interface Word {
  flag?: Flag;
  values: string[];
}

/** A program's arguments, as its table reads them. */
export interface Call {
  /** The program and its subcommands, such as `git stash drop`. */
  name: string;
  args: string[];
  /** Flags and operands, in their order. */
  words: Word[];
  operands: string[];
  /** How many operands stand before `--`, if it was given. */
  beforeDashes?: number;
  /** Words that look like flags, and that the table does not explain. */
  unlisted: string[];
  /** For a subcommand, the flags that came before it. */
  parent?: Call;
  /** Both take flags separated by spaces, each in any of its spellings. */
  has(flags: string): boolean;
  values(flags: string): string[];
}

export const commandLine = ({ name, args }: Call) => [name, ...args].join(" ");

/** The same table under several names, which are separated by spaces. For aliases of one program or subcommand. */
export const named = (names: string, spec: ProgramSpec): Programs =>
  Object.fromEntries(names.split(" ").map((name) => [name, spec]));

/** Joins tables by name. It throws on a name that two of them have, since one would silently hide the other. */
export function joinTables(...tables: Programs[]): Programs {
  const entries = tables.flatMap((table) => Object.entries(table));
  return Object.fromEntries(uniqueMap(entries));
}

/** Looks up flags by spelling. It throws on a spelling that is listed twice. */
export function flagsBySpelling(groups: Flags | Flags[] = []): Map<string, Flag> {
  const lists = [groups].flat().flatMap((group) => Object.entries(group) as [FlagKind, string][]);
  const flags = lists.flatMap(([kind, list]) =>
    (list.match(/\S+/g) ?? []).map((flag): Flag => ({ kind, spellings: flag.split("|") })),
  );
  return uniqueMap(flags.flatMap((flag) => flag.spellings.map((spelling) => [spelling, flag])));
}

function uniqueMap<T>(entries: [string, T][]): Map<string, T> {
  const map = new Map<string, T>();
  for (const [name, value] of entries) {
    if (map.has(name)) throw new Error(`${name} is listed twice in the tables of programs`);
    map.set(name, value);
  }
  return map;
}
