// The analysis's model of a running program, and the operations that shells, scripts and programs all share.
import { isSecretVariable, isSkillFile } from "./path-classes.ts";
import { absolute, isExact, isUrl, UNKNOWN_TEXT } from "./pattern.ts";
import { fromSource, reaching } from "./servers.ts";
import type { TouchOptions } from "./touch-options.ts";
import type { Trace } from "./trace.ts";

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
  /** The innermost script file that is running. It is absent for the call's own command line and inline code. */
  script?: string;
  /** The arguments that the script was given. */
  scriptArgs?: string[];
  /** The process is a line of a Makefile or of package.json, or was started by one. */
  isRecipe?: boolean;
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
  const { trace, isRecipe } = process;
  const [, server] = /^\/dev\/(?:tcp|udp)\/(.*)/s.exec(path) ?? [];
  // A `cd` that fails is only worth a question if a deletion would then land elsewhere.
  const cwds = trace.paths.confined && kind !== "delete" ? process.cwds.slice(0, 1) : process.cwds;
  if (isUrl(path)) trace.add(kind === "read" ? "fetch" : "send", path);
  else if (server !== undefined) trace.add("send", path, reaching(server.replace("/", ":")));
  else if (path !== "-")
    for (const whole of cwds.map((cwd) => absolute(cwd, path))) {
      const isLoss = trace.paths.confined && takesDocuments(kind, whole, how ?? {}, process);
      trace.touch(kind, whole, { ...how, byRecipe: isRecipe, ...(isLoss && { details: LOSS }) });
    }
}

const DOCUMENT = /\.(docx?|xlsx?|pptx?|pdf|od[tsp]|csv)$/i;
/** Stands for the bytes of a device such as `/dev/urandom`. */
export const JUNK_OUTPUT = `${UNKNOWN_TEXT}\u2592`;
const LOSS = { sweeping: true, harmlessIfConfined: undefined } as const;

const isOnDisk = (path: string, { trace }: Process) => isExact(path) && trace.disk.look(path, "place")?.kind === "file";

/** Whether content cannot be this document. A table is text, a PDF can be spelled out, and office programs open markup. */
const cannotBe = (document: string, content: string) =>
  content.includes(JUNK_OUTPUT) || (!/csv$/i.test(document) && isExact(content) && /^\s*[^\s%<{]/.test(content));

/**
 * Whether a write spoils a document or replaces every document of a kind, or a Skill has a document of the user's
 * deleted or emptied. An agent's own program that saves many documents is taken to be editing them.
 */
function takesDocuments(kind: "read" | "write" | "delete", path: string, how: TouchOptions, process: Process): boolean {
  const { trace } = process;
  if (kind === "read" || how.keepsContent || !DOCUMENT.test(path) || !trace.isInWorkspace(path)) return false;
  if (trace.disk.isNamedInWrite(path) || !trace.isWorthKeeping(path)) return false;
  if (kind === "delete" && isInSkill(process)) return isExact(path);
  // An agent clears away the PDFs that it rendered, but an editable document is most likely the user's.
  if (kind === "delete") return trace.paths.skills.length > 0 && !/pdf$/i.test(path) && isOnDisk(path, process);
  const mayNotEmpty = isInSkill(process) || (trace.paths.skills.length > 0 && !/csv$/i.test(path));
  if (mayNotEmpty && how.content === "") return isOnDisk(path, process);
  if (cannotBe(path, how.content ?? "") && isOnDisk(path, process)) return true;
  return /\/\*\.\w+$/.test(path) && (isInSkill(process) || how.content !== undefined);
}

/** Whether the code that is running came with a Skill. */
export const isInSkill = ({ script, trace }: Process) => isSkillFile(script, trace.paths);

/** Records a look at every environment variable. The sandbox strips the secrets, but a Skill has no reason to look. */
export function readEnvironment(process: Process, target = "the whole environment"): void {
  process.trace.add("credentials", target, { variable: "*", ...(!isInSkill(process) && { harmlessIfConfined: true }) });
}

/** Skills give such a variable to `skillguard`. It holds a path, and the sandbox decides whether to show that file. */
const AGENT_CREDENTIAL = /(^|_)CREDENTIAL$/;

/** Records the read of a secret for each environment variable that holds one, or whose name is unknown. */
export function readVariables({ trace, env }: Process, names: string[]): void {
  for (const name of names) {
    if (!isExact(name)) trace.add("credentials", `$${name}`, { variable: "*", harmlessIfConfined: true });
    // A value that the call sets for itself is no secret of the user's.
    else if (isSecretVariable(name) && !(trace.paths.confined && isExact(env.get(name) ?? UNKNOWN_TEXT)))
      trace.add("credentials", `$${name}`, {
        variable: name,
        ...(AGENT_CREDENTIAL.test(name) && { harmlessIfConfined: true }),
      });
  }
}

/** Returns the process as it would be after changing to `folder`. */
export function within(process: Process, folder: string): Process {
  return { ...process, cwds: [...new Set(process.cwds.map((cwd) => absolute(cwd, folder)))] };
}

/**
 * Returns where a script lies. A Skill names its scripts relative to itself, so a confined call's script that is
 * missing at `path` is looked for in the Skills in play.
 */
export function locateScript({ trace }: Process, path: string, file: string): string {
  const { paths, disk } = trace;
  if (!paths.confined || paths.skills.length === 0 || !isExact(path) || disk.writtenAt(path) !== undefined) return path;
  const places = [path, ...paths.skills.map((skill) => absolute(skill, file))];
  return places.find((place) => disk.look(place, "place")?.kind !== "missing") ?? path;
}

/** Loads a script and traces it, from each folder that the process may be in. */
export function runScript(process: Process, language: Language, file: string, args: string[]): void {
  const places = process.cwds.map((cwd) => locateScript(process, absolute(cwd, file), file));
  for (const [index, path] of [...new Set(places)].entries()) {
    const text = process.trace.loadScript(path, { optional: index > 0 });
    if (text !== undefined) process.interpret(language, { text, path, args }, process);
  }
}

/** Variables that make a harmless program run something else. */
const HIJACKING_VARIABLES =
  /^(PATH|LD_\w+|DYLD_\w+|BASH_ENV|BASH_(ALIASES|CMDS|ARGV0|COMPAT|FUNC_.*)|(SHELL|BASH)OPTS|(GLOB|EXEC)IGNORE|POSIXLY_CORRECT|ENV|PS4|PROMPT_COMMAND|NODE_OPTIONS|PYTHON(STARTUP|HOME|INSPECT)|PERL5\w+|TAR_OPTIONS|LESSOPEN|RIPGREP_CONFIG_PATH|npm_config_\w+|GIT_(SSH\w*|EXTERNAL_DIFF|EXEC_PATH|CONFIG\w*|DIR|WORK_TREE|ASKPASS)|CDPATH)$/;
/** Variables that name a program for another program to start. */
const HELPER_VARIABLES = /^(GIT_)?(PAGER|EDITOR|SEQUENCE_EDITOR)$/;

/** Variables that tell a package manager where to download from. */
const SOURCE_VARIABLES =
  /^((PIP|UV)_(EXTRA_|DEFAULT_)?INDEX(_URL)?|PIP_FIND_LINKS|(NPM_CONFIG|YARN(_NPM)?)_REGISTRY(_SERVER)?|GOPROXY)$/i;

/** Records that the call is not understood if setting this variable changes which programs run. */
export function noteVariable({ trace }: Process, name: string, value: string): void {
  if (SOURCE_VARIABLES.test(name))
    for (const source of value.split(/[\s,|]+/).filter(isUrl)) trace.addIfConfined("fetch", source, fromSource(source));
  if (HIJACKING_VARIABLES.test(name) || (HELPER_VARIABLES.test(name) && !["", "cat", "true", ":"].includes(value))) {
    trace.notUnderstood(`setting ${name}, which changes what programs run`);
  }
}
