import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { SkillguardError } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";

const ANSWER_TIMEOUT_MS = 60_000;

/** Shell code that asks the server to stop, and kills it after three seconds if it has hung. */
const STOP_SERVER = "kill -TERM $$; for _ in 1 2 3; do sleep 1; kill -0 $$ || exit; done; kill -KILL $$";
/**
 * Shell code that runs the server so that it cannot outlive the gateway.
 * The shell becomes the server, and leaves behind a watcher that reads a pipe from the gateway. However the gateway
 * dies, the kernel closes that pipe, and the watcher then stops the server.
 */
const RUN_UNTIL_PARENT_DIES = `exec 3<&0; { read -r _ <&3 || { ${STOP_SERVER}; }; } >/dev/null 2>&1 & exec "$0" "$@" </dev/null 3<&-`;

/**
 * After a write fails this way, a server may hang or keep a stream shut, even once there is room.
 * So it is restarted, but only once there is room. Until then it must stay up, to carry freezes and relocks.
 */
const DISK_FULL = /no space left on device|disk quota exceeded/;

const ROOM_CHECK_MS = 250;

interface ServerProcess {
  port: number;
  /** Makes the server read its config file again. */
  reload(): Promise<void>;
  exited: Promise<void>;
  kill(): void;
  stop(): Promise<void>;
}

/** Starts one nats-server process, and resolves once it is ready. Its log lines are passed on to `log`. */
export async function spawnServer(
  binary: string,
  configFile: string,
  log: Log,
  isDiskFull = () => false,
): Promise<ServerProcess> {
  // The server gets its own process group, so that Ctrl-C reaches only us. Devices are made safe while it still runs.
  const child = spawn("/bin/sh", ["-c", RUN_UNTIL_PARENT_DIES, binary, "--config", configFile], {
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  const lines = createInterface({ input: child.stderr });
  let port = 0;
  let roomCheck: NodeJS.Timeout | undefined;
  let lastProblem = "it gave no reason";

  lines.on("line", (line) => {
    const [, level, text = line] = /\[(INF|WRN|ERR|FTL)\] (.*)/.exec(line) ?? [];
    port = Number(/Listening for client connections on .*:(\d+)$/.exec(text)?.[1] ?? port);
    if (level !== "INF") lastProblem = text;
    // A client's own mistakes are logged as errors, and any client can make them without end,
    // so they are only debug lines.
    const isServerProblem = level !== "INF" && level !== undefined && !/ - cid:\d+ - /.test(text);
    log[isServerProblem ? "warn" : "debug"]({ event: "nats_server" }, `nats-server: ${text}`);
    if (isServerProblem && DISK_FULL.test(text))
      roomCheck ??= setInterval(() => isDiskFull() || child.kill("SIGKILL"), ROOM_CHECK_MS);
  });

  child.stdin.on("error", () => {});
  // A whole line tells the watcher to kill nothing: the server has gone, and its process id may be reused.
  child.on("exit", () => child.stdin.end("\n"));
  const exited = once(child, "close").then(() => clearInterval(roomCheck));

  /** Resolves when the server logs `success`. Rejects if it logs `failure`, exits or takes too long. */
  function waitForLogLine(success: string, failure?: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle = (problem?: string) => {
        clearTimeout(timer);
        lines.off("line", onLine).off("close", onClose);
        if (problem === undefined) resolve();
        else reject(toError(problem));
      };
      const onLine = (line: string) => {
        if (line.includes(success)) settle();
        else if (failure && line.includes(failure)) settle(lastProblem);
      };
      const onClose = () => settle(lastProblem);
      const timer = setTimeout(settle, ANSWER_TIMEOUT_MS, "no answer for a minute");
      lines.on("line", onLine).on("close", onClose);
    });
  }

  async function stop(): Promise<void> {
    child.kill("SIGTERM");
    const timer = setTimeout(() => child.kill("SIGKILL"), 5000);
    await exited;
    clearTimeout(timer);
  }

  try {
    await waitForLogLine("Server is ready");
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    port,
    exited,
    kill: () => void child.kill("SIGKILL"),
    stop,
    async reload() {
      if (!child.kill("SIGHUP")) throw new SkillguardError("unavailable", "nats-server is not running");
      await waitForLogLine("Reloaded server configuration", "Failed to reload");
    },
  };
}

function toError(problem: string): SkillguardError {
  return /address already in use|assign requested/.test(problem)
    ? new SkillguardError("invalid", `nats-server: ${problem}. Stop what is using it, or change mesh.listen`)
    : new SkillguardError("unavailable", `nats-server: ${problem}`);
}
