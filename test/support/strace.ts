import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

const OPENED = /^\d+ +open(?:at2?)?\(.*\) = \d+<(.+)>$/gm;
const EXECUTED = /^\d+ +execve\("([^"]+)"/gm;

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Starts a shell that runs commands under strace, one at a time, until the test ends. The commands have no privilege
 * over the machine, and a network namespace with no way out. Starting each from Node would take much longer.
 */
export function startTracer(env) {
  const shell = spawn("unshare", ["--map-root-user", "--net", "sh"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface({ input: shell.stdout })[Symbol.asyncIterator]();
  onTestFinished(() => void shell.stdin.end());

  /** Returns the files that a command opened or ran. `seconds` ends a command that would never end by itself. */
  return async function filesUsedBy(argv, { cwd, log, seconds }) {
    const strace = ["strace", "-f", "-qq", "-y", "-z", "--seccomp-bpf", "-e", "trace=%file", "-o", log, "--", ...argv];
    const command = ["timeout", "-s", "KILL", `${seconds}`, ...strace].map(quoted).join(" ");
    shell.stdin.write(`{ cd ${quoted(cwd)} && ${command}; } </dev/null >/dev/null 2>&1; echo\n`);
    await answers.next();

    const text = readFileSync(log, "utf8");
    const opens = [...text.matchAll(OPENED)].filter(([line]) => !/O_DIRECTORY|O_PATH/.test(line));
    return [...opens, ...text.matchAll(EXECUTED)].map(([, path]) => path);
  };
}
