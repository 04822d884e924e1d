// What git's subcommands have in common.
import { isExact, isGlob, UNKNOWN_TEXT } from "../../engine/pattern.ts";
import { type Process, pathIn, touch } from "../../engine/process.ts";
import { screen } from "../screen.ts";
import type { Call, ProgramSpec } from "../spec.ts";

type Condition = true | ((call: Call, process: Process) => boolean);

export interface GitCommand extends ProgramSpec {
  /** Whether the subcommand changes the repository: its index, its objects or its refs. */
  records?: Condition;
  /** Whether the subcommand may also rewrite any file of the working tree. */
  rewritesFiles?: Condition;
  /** Whether the subcommand throws away uncommitted work, a stash, a branch or history. */
  discards?: Condition;
  /** The hooks that the subcommand runs, separated by spaces. */
  hooks?: string;
}

/** `--no-verify` skips these hooks, and no others. */
const VERIFYING_HOOKS = ["pre-commit", "pre-merge-commit", "commit-msg", "pre-push", "pre-rebase"];

function runHooks(names: string, call: Call, process: Process): void {
  for (const name of names.split(" ")) {
    if (call.has("--no-verify") && VERIFYING_HOOKS.includes(name)) continue;
    const hook = process.trace.findNearest(pathIn(process, "."), `.git/hooks/${name}`);
    if (hook) process.exec([hook], process);
  }
}

/** A subcommand's table. As git's own parser does, it takes abbreviated and negated long flags. */
export function gitCommand({ records, rewritesFiles, discards, hooks, trace, ...spec }: GitCommand): ProgramSpec {
  return {
    syntax: "gnu",
    negates: true,
    ...spec,
    trace(call, process) {
      const holds = (condition?: Condition) => condition === true || Boolean(condition?.(call, process));
      const [sweeps, rewrites] = [holds(discards), holds(rewritesFiles)];
      if (call.operands.slice(0, call.beforeDashes).some((operand) => operand.startsWith(UNKNOWN_TEXT)))
        process.trace.notUnderstood(`${call.name} with an argument that is not known beforehand, and could be a flag`);
      if (sweeps) process.trace.addSweepingDelete(pathIn(process, "."));
      // In the sandbox, the agent cannot have written a hook, so the hooks are the user's own.
      if (hooks && !process.trace.paths.confined) runHooks(hooks, call, process);
      const output = trace?.(call, process);

      const changes = sweeps || rewrites || holds(records);
      touch(process, changes ? "write" : "read", changes ? ".git" : ".", { namesOnly: true, keepsContent: true });
      if (rewrites) touch(process, "write", ".", { recursive: true, namesOnly: true });
      return output;
    },
  };
}

/** Whether a pathspec is one that only leaves files out, such as `:!dist`. */
export const isExclusion = (pathspec: string) => /^:([!^]|\([^)]*exclude)/.test(pathspec);

/** The path in a pathspec such as `:(top)src`, or in a revision such as `HEAD:src/a.ts`. */
const pathOf = (operand: string) => operand.replace(/^:(\([^)]*\)|\/|\d:)|^[^:]*:/, "");

/** An operand is a revision, a path or `revision:path`. Taking it for a path errs on the safe side. */
export function readOperands({ operands }: Pick<Call, "operands">, process: Process): void {
  for (const operand of operands.filter((one) => !isExclusion(one))) {
    touch(process, "read", pathOf(operand));
    if (!isInRevision(operand, process)) screen(process, operand);
  }
}

/** Whether an operand is `revision:path`, and not a file that has a colon in its name. */
function isInRevision(operand: string, process: Process): boolean {
  const path = pathIn(process, operand);
  const isPlain = operand.includes(":") && isExact(path) && !isGlob(path);
  return isPlain && process.trace.disk.look(path, "place")?.kind === "missing" && !process.trace.disk.writtenAt(path);
}

export function isOneFile(pathspec: string, process: Process): boolean {
  const path = pathIn(process, pathspec);
  if (!isExact(path) || isGlob(path) || /^:|\\/.test(pathspec)) return false;
  const kind = process.trace.disk.look(path, "place")?.kind;
  // Of a path that is not on the disk, only the name can tell.
  return kind === "file" || (kind !== "folder" && /^[^[]*[^/.[]\.\w+$/.test(pathspec));
}

/**
 * Overwrites the files that these pathspecs name with older versions. As with `rm`, naming one file is an ordinary
 * change, while a folder or a pattern takes whatever is there.
 */
export function restorePaths(pathspecs: string[], process: Process): void {
  for (const pathspec of pathspecs) {
    const isSweeping = !isOneFile(pathspec, process);
    if (isSweeping) process.trace.addSweepingDelete(pathIn(process, pathOf(pathspec)));
    touch(process, "write", pathOf(pathspec), { recursive: isSweeping });
  }
}

/**
 * Whether the repository has a branch of this name. The current branch counts only with `orCurrent`.
 * It is undefined if no repository can be seen.
 */
export function hasBranch(name: string, process: Process, { orCurrent = false } = {}): boolean | undefined {
  const { trace } = process;
  const head = trace.findNearest(pathIn(process, "."), ".git/HEAD");
  if (head === undefined) return undefined;
  if (!isExact(name)) return true;
  const folder = head.slice(0, -"/HEAD".length);
  const mentions = (file: string) => {
    const found = trace.disk.look(`${folder}/${file}`, "content");
    return found?.unreadable !== undefined || `${found?.text}\n`.includes(` refs/heads/${name}\n`);
  };
  // A repository that keeps its refs in another format may have any branch.
  const exists =
    trace.exists(`${folder}/refs/heads/${name}`) ||
    mentions("packed-refs") ||
    trace.exists(`${folder}/reftable/tables.list`);
  return exists && (orCurrent || !mentions("HEAD"));
}
