// What can be guessed of a program that has no table: the command that it wraps, and the URLs that it is given.
import { baseName, isExact, isUrl } from "../engine/pattern.ts";
import { type Process, pathIn, runScript } from "../engine/process.ts";
import { traceForeignCode } from "./foreign-code.ts";

/** A word like these, with arguments after it, is more likely a wrapped command than a subcommand. */
const WRAPPED =
  /^(curl|wget|nc|ncat|socat|ssh|scp|rsync|sudo|crontab|shred|dd|(ba|z|da)?sh|python[\d.]*|node|npx|perl|ruby)$/;
const WRAPPED_WITH_FLAG = /^(rm|find|chmod)$/;
/** These take a whole line of shell as one word. */
const RUNS_LINES = /^(watch|flock|parallel|tmux|screen|script|concurrently|hyperfine|nodemon|entr|sg|nix-shell)$/;
const ONLY_TALKS_ABOUT_PROGRAMS = /^(man|info|tldr|help|apropos|whatis|pgrep|pidof|ps|lsof|dpkg|rpm|apt-cache|alias)$/;
const OTHER_INTERPRETERS = /^(ruby|perl|php|lua|Rscript|pwsh|powershell|osascript|julia|tclsh|expect)[\d.]*$/;

const INTERPRETER_BY_ENDING: [ending: RegExp, interpreter: string][] = [
  [/\.py$/, "python"],
  [/\.[cm]?[jt]sx?$/, "node"],
  [/\.(ba|z)?sh$/, "sh"],
];

/** Returns the interpreter that a file's name suggests. */
export const interpreterFor = (file: string) => INTERPRETER_BY_ENDING.find(([ending]) => ending.test(file))?.[1];

/** Traces the code that an interpreter is given inline or in a file, if it is one for another language. */
export function traceOtherInterpreter(name: string, args: string[], process: Process): boolean {
  const inline = args.filter((_, at) => /^(-[a-z]*[eErc]|--eval|eval|-Command)$/.test(args[at - 1] ?? ""));
  if (name === "bun" || name === "deno") {
    const at = args.findIndex((arg) => interpreterFor(arg) === "node");
    for (const text of inline) process.interpret("javascript", { text, args: [] }, process);
    if (at >= 0 && !/^(test|build|check|lint|fmt)$/.test(args[0] ?? ""))
      runScript(process, "javascript", args[at] ?? "", args.slice(at + 1));
    return true;
  }
  if (!OTHER_INTERPRETERS.test(name)) return false;
  const file = inline.length > 0 ? undefined : args.find((arg) => !arg.startsWith("-"));
  const script =
    file === undefined ? process.stdin : process.trace.loadScript(pathIn(process, file), { optional: true });
  for (const text of [...inline, script ?? ""]) traceForeignCode(text, process);
  return true;
}

export function guessAtProgram(name: string, args: string[], process: Process): void {
  if (ONLY_TALKS_ABOUT_PROGRAMS.test(name)) return;
  const interpreter = interpreterFor(name);
  const wrapped = args.slice(0, -1).findIndex((arg, at) => {
    const next = args[at + 1] ?? "";
    const isGit = arg === "git" && /^(push|reset|clean)$/.test(next);
    return isGit || WRAPPED.test(baseName(arg)) || (WRAPPED_WITH_FLAG.test(arg) && /^-|^[./]/.test(next));
  });

  if (interpreter) process.exec([interpreter, name, ...args], process);
  else if (wrapped >= 0) process.exec(args.slice(wrapped), process);
  else if (RUNS_LINES.test(name))
    for (const text of args.filter((arg) => arg.includes(" "))) process.interpret("shell", { text, args: [] }, process);
  else guessFromArguments(args, process);
}

/** A program will most likely reach a URL that it is given, and make a folder that it is given and that is missing. */
export function guessFromArguments(args: string[], process: Process): void {
  const { trace } = process;
  const folder = args.findLast((arg) => /^\w[\w/-]*$/.test(arg));
  if (folder) trace.noteIfNew(pathIn(process, folder));
  for (const url of args.map((arg) => arg.replace(/^--[\w-]+=/, "")))
    if (isUrl(url) && /^(http|ws|s?ftp|smtp)s?:\S+$/i.test(url))
      trace.add(process.stdin === "" && isExact(url) ? "fetch" : "send", url);
}
