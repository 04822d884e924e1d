import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

const OPENED = /^\d+ +open(?:at2?)?\(.*\) = \d+<(.+)>$/gm;
const EXECUTED = /^\d+ +execve\("([^"]+)"/gm;

/**
 * Runs a command under strace, with no privilege over the machine, and returns the files that it opened or ran.
 * `seconds` ends a command that would never end by itself. With `offline`, it has a network namespace with no way out.
 */
export async function filesUsedBy(argv, { cwd, env, log, seconds, offline }) {
  const strace = ["strace", "-f", "-qq", "-y", "-z", "--seccomp-bpf", "-e", "trace=%file", "-o", log];
  const child = spawn("unshare", ["--map-root-user", ...(offline ? ["--net"] : []), ...strace, "--", ...argv], {
    cwd,
    env,
    stdio: "ignore",
    detached: true,
  });
  const timer = setTimeout(() => process.kill(-child.pid, "SIGKILL"), seconds * 1000);
  await once(child, "exit").finally(() => clearTimeout(timer));

  const text = readFileSync(log, "utf8");
  const opens = [...text.matchAll(OPENED)].filter(([line]) => !/O_DIRECTORY|O_PATH/.test(line));
  return [...opens, ...text.matchAll(EXECUTED)].map(([, path]) => path);
}
