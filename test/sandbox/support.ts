// A host's machine for the sandbox's tests: a real gateway, a user with a home of their own, and the built runner.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { confinedView } from "../../adapters/hosts/shared/file-view.ts";
import { ancestorsOf, attempt } from "../../adapters/hosts/shared/files.ts";
import { requestVerdict } from "../../adapters/hosts/shared/review-call.ts";
import { commandThroughRunner, temporaryFolderOf } from "../../adapters/sandbox/index.ts";
import { folder, ROOT } from "../support/files.ts";
import { startHome } from "../support/home.ts";

/** The users that the tests run as, by id. The tests themselves must run as root. */
export const USERS = { root: 0, nobody: 65534 };

/** Lists the keepers that have a folder under this HOME. */
export function keepersIn(HOME) {
  const conversations = join(HOME, ".local/state/skillguard/sandbox/conversations");
  const entriesOf = (dir) => (attempt(() => readdirSync(dir)) ?? []).map((name) => join(dir, name));
  return entriesOf(conversations)
    .flatMap(entriesOf)
    .filter((path) => basename(path).startsWith("keeper-"))
    .map((path) => ({ path, pid: Number(basename(path).slice("keeper-".length)) }));
}

/** Whether a process is running. One that has ended, and that nothing has reaped yet, has no program. */
export const isRunning = (pid) => existsSync(`/proc/${pid}/exe`);

/** Ends the keepers under this HOME, with their background jobs. */
export async function stopKeepers(HOME) {
  const keepers = keepersIn(HOME).filter(({ pid }) => isRunning(pid));
  for (const { pid } of keepers) attempt(() => process.kill(pid));
  const stopped = () => keepers.every(({ pid }) => !isRunning(pid));
  await vi.waitUntil(stopped, { timeout: 15_000, interval: 20 });
}

/** Returns the words that start a program as a user. Any closed folder above Node or this checkout is opened to them. */
export function asUser(user) {
  if (user === "root") return [];
  const needed = [ROOT, process.execPath];
  const closed = needed.flatMap((path) => ancestorsOf(path).findLast((dir) => !(statSync(dir).mode & 1)) ?? []);
  const mounts = [...closed.flatMap((dir) => ["--tmpfs", dir]), ...needed.flatMap((path) => ["--ro-bind", path, path])];
  const become = ["setpriv", `--reuid=${USERS[user]}`, `--regid=${USERS[user]}`, "--clear-groups"];
  return closed.length > 0 ? ["bwrap", "--dev-bind", "/", "/", ...mounts, ...become] : become;
}

/** Starts a program in a process group of its own, which is killed if it outlives the test. */
export function begin([program, ...args], { input = "", ...options } = {}) {
  const child = spawn(program, args, { detached: true, ...options });
  const chunks = { stdout: [], stderr: [] };
  for (const name of ["stdout", "stderr"]) child[name]?.on("data", (chunk) => chunks[name].push(chunk));
  const text = (name) => Buffer.concat(chunks[name]).toString();
  child.stdin?.on("error", () => {});
  if (input !== null) child.stdin?.end(input);
  const ended = once(child, "close").then(([code, signal]) => {
    return { code, signal, stdout: text("stdout"), stderr: text("stderr") };
  });
  onTestFinished(async () => {
    if (child.exitCode === null && child.signalCode === null) attempt(() => process.kill(-child.pid, "SIGKILL"));
    await ended;
  });
  return {
    child,
    ended,
    bytes: () => Buffer.concat(chunks.stdout),
    says: (words) => expect.poll(() => text("stdout") + text("stderr")).toContain(words),
  };
}

/** `files` go in the workspace, which is the folder `project` in the user's home. `homeName` can lengthen that home's path. */
export async function startMachine({ user = "root", files = {}, review = {}, homeName = "home" } = {}) {
  const home = await startHome({ review, principals: { coder: { role: "host" } } }, { skills: [] });
  const inWorkspace = Object.entries({ "README.md": "", ...files }).map(([name, text]) => [
    `${homeName}/project/${name}`,
    text,
  ]);
  const top = folder(Object.fromEntries(inWorkspace));
  const HOME = join(top, homeName);
  const [workspace, credential] = [join(HOME, "project"), join(HOME, "coder.json")];
  copyFileSync(home.paths.credential("coder"), credential);
  execFileSync("chown", ["-R", `${USERS[user]}:${USERS[user]}`, top]);
  vi.stubEnv("HOME", HOME);
  onTestFinished(() => stopKeepers(HOME));
  const heard = new Set();
  let calls = 0;

  /** Has a command reviewed. If it may run, also after a yes, `line` is what the host runs. */
  async function propose(command, { session = "chat", params = {} } = {}) {
    if (!heard.has(session)) await home.call("coder", "review.turn", { session, origin: "user", text: "Fix the bug." });
    heard.add(session);
    const call = { session, call_id: `call-${++calls}`, tool: "exec", params: { command, ...params }, workspace };
    const view = confinedView(temporaryFolderOf(credential, session), workspace);
    const verdict = await requestVerdict({ ...call, can: ["confine", "ask"], view }, { credential, deadline_sec: 30 });
    const line = verdict.ticket && commandThroughRunner({ credential, session, ticket: verdict.ticket, command });
    return { ...verdict, call_id: call.call_id, line };
  }

  /** Starts a line in the host's shell. */
  function shell(line, { env = {}, program = ["/bin/bash", "--norc", "-c"], ...options } = {}) {
    const environment = { HOME, PATH: "/usr/bin:/bin", SHELL: "/bin/bash", ...env };
    return begin([...asUser(user), ...program, line], { cwd: workspace, env: environment, ...options });
  }

  async function lineFor(command, { decision = "allow", ...options } = {}) {
    const verdict = await propose(command, options);
    expect(verdict.decision, verdict.reason).toBe(decision);
    return verdict.line;
  }

  async function start(command, { decision, session, params, ...options } = {}) {
    return shell(await lineFor(command, { decision, session, params }), options);
  }

  /** Runs a command to its end. With `decision: "ask"`, the user says yes. */
  const run = async (command, options) => (await start(command, options)).ended;

  return { home, HOME, workspace, credential, propose, shell, lineFor, start, run };
}
