// Says whether a sandbox works on this machine. The hook asks before every call, so the answer is kept in a file.
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../core/base/errors.ts";
import { ownEnvironment, ownProgram, sandboxFolder } from "./folders.ts";

/** How long an answer is kept. A failure is tried again soon, so that a remedy takes effect without a restart. */
const KEEP_MS = { works: 3_600_000, fails: 60_000 };
const TRIAL_TIMEOUT_MS = 20_000;

/** It holds the problem that the last trial found, and is empty if there was none. */
const answerFile = () => join(sandboxFolder(), "last-trial");

/** Returns why no sandbox works here and how to mend that, or undefined if one works. It may use a recent answer. */
export function sandboxProblem(): string | undefined {
  return (recentAnswer() ?? runTrial()) || undefined;
}

/** Runs a confined command now, and resolves as `sandboxProblem` would. The hosts then use this answer too. */
export async function trySandbox(): Promise<string | undefined> {
  return runTrial() || undefined;
}

/** Drops the last answer, because a sandbox has just failed to start. The next call's hook then tries one afresh. */
export const forgetTrial = () => rmSync(answerFile(), { force: true });

function recentAnswer(): string | undefined {
  try {
    const age = Date.now() - statSync(answerFile()).mtimeMs;
    const answer = readFileSync(answerFile(), "utf8");
    return Math.abs(age) < (answer ? KEEP_MS.fails : KEEP_MS.works) ? answer : undefined;
  } catch {
    return undefined;
  }
}

function runTrial(): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [ownProgram("trial.js")], {
    cwd: "/",
    env: ownEnvironment(),
    encoding: "utf8",
    timeout: TRIAL_TIMEOUT_MS,
  });
  const answer = status === 0 ? stdout : `The sandbox could not be tried: ${error?.message ?? stderr.trim()}`;
  try {
    mkdirSync(sandboxFolder(), { recursive: true, mode: 0o700 });
    // Calls start side by side, and half a file would read as a success.
    const draft = `${answerFile()}.${process.pid}`;
    writeFileSync(draft, answer);
    renameSync(draft, answerFile());
    return answer;
  } catch (failure) {
    return `The sandbox cannot keep its state (${messageOf(failure)}). Make ${sandboxFolder()} writable.`;
  }
}
