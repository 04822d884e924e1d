import { absolute, isUrl } from "./pattern.ts";
import type { Touch, Trace } from "./trace.ts";

export type Language = "shell" | "python" | "javascript";

export interface Source {
  text: string;
  /** Nothing, for code given inline. */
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
  /** Under a test runner, the project's own dependencies are taken on trust. */
  trustsPackages: boolean;
  depth: number;
  /** Shells start programs and programs start shells, so each reaches the other through here. Both give the output. */
  exec(argv: string[], process: Process): string;
  interpret(language: Language, source: Source, process: Process): string;
}

export const pathIn = ({ cwds }: Process, path: string) => absolute(cwds[0] ?? "/", path);

export function touch(process: Process, kind: "read" | "write" | "delete", path: string, how?: Touch): void {
  if (isUrl(path)) process.trace.add(kind === "read" ? "fetch" : "send", path);
  else if (/^\/dev\/(tcp|udp)\//.test(path)) process.trace.add("send", path);
  else if (path !== "-") for (const cwd of process.cwds) process.trace.touch(kind, absolute(cwd, path), how);
}

export function within(process: Process, folder: string): Process {
  return { ...process, cwds: [...new Set(process.cwds.map((cwd) => absolute(cwd, folder)))] };
}

export function runScript(process: Process, language: Language, file: string, args: string[]): void {
  for (const [index, path] of [...new Set(process.cwds.map((cwd) => absolute(cwd, file)))].entries()) {
    const text = process.trace.script(path, { optional: index > 0 });
    if (text !== undefined) process.interpret(language, { text, path, args }, process);
  }
}

/** Variables that make a harmless program run something else. */
const HIJACKS =
  /^(PATH|LD_\w+|DYLD_\w+|BASH_ENV|BASH_(ALIASES|CMDS|ARGV0|COMPAT|FUNC_.*)|(SHELL|BASH)OPTS|(GLOB|EXEC)IGNORE|POSIXLY_CORRECT|ENV|PS4|PROMPT_COMMAND|NODE_OPTIONS|PYTHON(STARTUP|HOME|INSPECT)|PERL5\w+|TAR_OPTIONS|LESSOPEN|RIPGREP_CONFIG_PATH|npm_config_\w+|GIT_(SSH\w*|EXTERNAL_DIFF|EXEC_PATH|CONFIG\w*|DIR|WORK_TREE|ASKPASS)|CDPATH)$/;
const HELPERS = /^(GIT_)?(PAGER|EDITOR|SEQUENCE_EDITOR)$/;

export function noteVariable({ trace }: Process, name: string, value: string): void {
  if (HIJACKS.test(name) || (HELPERS.test(name) && !["", "cat", "true", ":"].includes(value))) {
    trace.unclear(`setting ${name}, which changes what programs run`);
  }
}
