// One conversation's sandbox: its enclosure, its view of the files and its network filter, put together for each call.
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { createFileGuard } from "../files/index.ts";
import { cachesFolderOf, temporaryFolderIn } from "../folders.ts";
import { createNetwork } from "../network/index.ts";
import { type Enclosure, FIRST_FREE_DESCRIPTOR, type Launch } from "../platform.ts";
import { systemProgram } from "../programs.ts";
import { watchJobs } from "./job-watch.ts";
import { localPortStops } from "./local-ports.ts";
import { namedTemporaryFiles } from "./named-files.ts";
import { openPorts } from "./ports.ts";
import type { CallRequest, Outcome, Prepared, Stop } from "./protocol.ts";
import { keepersOf } from "./prune.ts";
import { finishFiles } from "./stops.ts";

export interface SandboxSettings {
  credential: string;
  workspace: string;
  /** The conversation's folder. */
  conversation: string;
  /** A folder for this keeper alone, which is removed when it ends. */
  folder: string;
  /** The sandbox is for one widened call. */
  isWidened: boolean;
}

export interface PreparedCall extends Prepared {
  /** Cleans up after the call, and resolves to what the sandbox kept from it. It must be called exactly once. */
  finish(outcome: Outcome): Promise<Stop[]>;
}

export interface Sandbox
  extends Pick<Enclosure, "adopt" | "signal" | "kill" | "killJobs" | "hasJobs" | "close" | "ended"> {
  prepare(request: CallRequest): Promise<PreparedCall>;
}

async function openEnclosure(): Promise<Enclosure> {
  if (process.platform === "darwin") return (await import("../macos/index.ts")).openSeatbelt();
  return (await import("../linux/namespaces.ts")).holdNamespaces();
}

/** Makes a folder that only the user can enter, and marks it as used, so that it is not pruned. */
function privately(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  utimesSync(path, new Date(), new Date());
  return path;
}

export async function openSandbox(settings: SandboxSettings): Promise<Sandbox> {
  const { credential, workspace, conversation, folder, isWidened } = settings;
  const shared = privately(temporaryFolderIn(conversation));
  const temporary = isWidened ? privately(temporaryFolderIn(folder)) : shared;
  const guard = createFileGuard({
    home: homedir(),
    temporary,
    conversationTemporary: isWidened ? shared : undefined,
    caches: privately(cachesFolderOf(workspace)),
    privateFolder: privately(join(folder, "files")),
  });
  const enclosure = await openEnclosure();
  const privateFolder = privately(join(folder, "network"));
  const network = createNetwork({ credential, privateFolder, port: enclosure.filterPort });
  const ensureOpen = openPorts(enclosure, network);
  const hasWidenedCall = () => keepersOf(conversation).some(({ pid, isRunning }) => isRunning && pid !== process.pid);
  const jobs = watchJobs(enclosure, hasWidenedCall);
  let calls = 0;

  async function prepare(request: CallRequest): Promise<PreparedCall> {
    const { confinement, cwd, env, terminal } = request;
    const pipes: Prepared["pipes"] = [join(folder, `${++calls}.out`), join(folder, `${calls}.err`)];
    privately(cachesFolderOf(workspace));
    const carried = isWidened ? namedTemporaryFiles(request) : [];
    const [{ extra, ports, env: networkEnv }] = await Promise.all([
      network.apply(confinement, { cwd, env }),
      promisify(execFile)(systemProgram("mkfifo"), ["-m", "600", ...pipes]),
      enclosure.copy(carried, shared, temporary),
    ]);
    await ensureOpen(ports);
    const options = { cwd, env, extra, firstDescriptor: FIRST_FREE_DESCRIPTOR };
    const files = await jobs.beginCall(() => guard.prepare(confinement, options));
    const inside = { workspace, cwd, terminal, temporary, extra, env: { ...files.env, ...networkEnv } };

    const access = JSON.stringify([confinement.workspace, confinement.write]);
    const endCall = (outcome: Outcome) =>
      jobs.endCall(access, () => finishFiles(files, confinement, outcome), files.recheck);

    let launch: Launch;
    try {
      launch = enclosure.launchCall(files, inside);
    } catch (error) {
      await endCall({ failed: true, output: "" });
      throw error;
    }

    return {
      launch,
      pipes,
      async finish(outcome) {
        // Nothing of a widened call may still be running when its changes are checked.
        if (isWidened) await enclosure.close();
        const stops = await endCall(outcome);
        for (const pipe of pipes) rmSync(pipe, { force: true });
        await enclosure.copy(carried, temporary, shared);
        return [...network.refusals(), ...stops, ...(await localPortStops(outcome.output, confinement, credential))];
      },
    };
  }

  async function close(): Promise<void> {
    await enclosure.close();
    network.close();
    await jobs.close();
  }

  return { ...enclosure, prepare, close };
}
