// The analysis's model of a running program, and the operations that shells, scripts and programs all share.
import { absolute, isUrl } from "./pattern.ts";
import type { TouchOptions, Trace } from "./trace.ts";

export type Language = "shell" | "python" | "javascript";

export interface Source {
  text: string;
  /** It is absent for code that is given inline. */
  path?: string;
  args: string[];
}

/** A program that the call would start, as far as we can know it beforehand. */
export interface Process {
  trace: Trace;
  /** Where it runs. There is more than one if a `cd` may or may not have happened; the first is the likely one. */
  cwds: string[];
  stdin: string;
  env: ReadonlyMap<string, string>;
  /** Whether imported packages are taken on trust, as a project's own dependencies are under a test runner. */
  trustsPackages: boolean;
  /** How many programs and interpreters lie between the call and this process. */
  depth: number;
  /**
   * Traces a program, and returns its output. This and `interpret` are fields, because shells start programs and
   * programs start shells, and importing each other would be a cycle.
   */
  exec(argv: string[], process: Process): string;
  /** Traces source code, and returns its output. */
  interpret(language: Language, source: Source, process: Process): string;
}

/** Resolves a path against the process's likely working folder. */
export const pathIn = ({ cwds }: Process, path: string) => absolute(cwds[0] ?? "/", path);

/**
 * Records a read, write or deletion of a path, from each folder that the process may be in. A URL is recorded as
 * network access.
 */
export function touch(process: Process, kind: "read" | "write" | "delete", path: string, how?: TouchOptions): void {
  if (isUrl(path)) process.trace.add(kind === "read" ? "fetch" : "send", path);
  else if (/^\/dev\/(tcp|udp)\//.test(path)) process.trace.add("send", path);
  else if (path !== "-") for (const cwd of process.cwds) process.trace.touch(kind, absolute(cwd, path), how);
}

/** Returns the process as it would be after changing to `folder`. */
export function within(process: Process, folder: string): Process {
  return { ...process, cwds: [...new Set(process.cwds.map((cwd) => absolute(cwd, folder)))] };
}

/** Loads a script and traces it, from each folder that the process may be in. */
export function runScript(process: Process, language: Language, file: string, args: string[]): void {
  for (const [index, path] of [...new Set(process.cwds.map((cwd) => absolute(cwd, file)))].entries()) {
    const text = process.trace.loadScript(path, { optional: index > 0 });
    if (text !== undefined) process.interpret(language, { text, path, args }, process);
  }
}

/** Variables that make a harmless program run something else. */
const HIJACKING_VARIABLES =
  /^(PATH|LD_\w+|DYLD_\w+|BASH_ENV|BASH_(ALIASES|CMDS|ARGV0|COMPAT|FUNC_.*)|(SHELL|BASH)OPTS|(GLOB|EXEC)IGNORE|POSIXLY_CORRECT|ENV|PS4|PROMPT_COMMAND|NODE_OPTIONS|PYTHON(STARTUP|HOME|INSPECT)|PERL5\w+|TAR_OPTIONS|LESSOPEN|RIPGREP_CONFIG_PATH|npm_config_\w+|GIT_(SSH\w*|EXTERNAL_DIFF|EXEC_PATH|CONFIG\w*|DIR|WORK_TREE|ASKPASS)|CDPATH)$/;
/** Variables that name a program for another program to start. */
const HELPER_VARIABLES = /^(GIT_)?(PAGER|EDITOR|SEQUENCE_EDITOR)$/;

/** Records that the call is not understood if setting this variable changes which programs run. */
export function noteVariable({ trace }: Process, name: string, value: string): void {
  if (HIJACKING_VARIABLES.test(name) || (HELPER_VARIABLES.test(name) && !["", "cat", "true", ":"].includes(value))) {
    trace.notUnderstood(`setting ${name}, which changes what programs run`);
  }
}
