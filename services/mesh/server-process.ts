import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { SkillguardError } from "../../core/base/errors.ts";
import type { Log } from "../../core/ports/log.ts";

const PATIENCE_MS = 60_000;

/**
 * The shell becomes the server, and leaves a child behind that waits on our end of a pipe.
 * However we die, the kernel closes that pipe, and the child stops the server: by force, if it has hung.
 */
const STOP = "kill -TERM $$; for _ in 1 2 3; do sleep 1; kill -0 $$ || exit; done; kill -KILL $$";
const TETHER = `exec 3<&0; { read -r _ <&3 || { ${STOP}; }; } >/dev/null 2>&1 & exec "$0" "$@" </dev/null 3<&-`;

/** After such a write a server may hang, or keep a stream shut, even once there is room. So it is started afresh. */
const DISK_FULL = /no space left on device|disk quota exceeded/;

interface ServerProcess {
  port: number;
  /** Has the server read its config file again. */
  reload(): Promise<void>;
  exited: Promise<void>;
  kill(): void;
  stop(): Promise<void>;
}

export async function spawnServer(binary: string, configFile: string, log: Log): Promise<ServerProcess> {
  // In a process group of its own, so that Ctrl-C reaches us first and devices are made safe while it still runs.
  const child = spawn("/bin/sh", ["-c", TETHER, binary, "--config", configFile], {
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  const lines = createInterface({ input: child.stderr });
  let port = 0;
  let lastWords = "it gave no reason";

  lines.on("line", (line) => {
    const [, level, text = line] = /\[(INF|WRN|ERR|FTL)\] (.*)/.exec(line) ?? [];
    port = Number(/Listening for client connections on .*:(\d+)$/.exec(text)?.[1] ?? port);
    if (level !== "INF") lastWords = text;
    // A client's own mistakes are logged as errors, and any client can make them without end.
    const isOurs = level !== "INF" && level !== undefined && !/ - cid:\d+ - /.test(text);
    log[isOurs ? "warn" : "debug"]({ event: "nats_server" }, `nats-server: ${text}`);
    if (isOurs && DISK_FULL.test(text)) child.kill("SIGKILL");
  });

  child.stdin.on("error", () => {});
  // A whole line tells the tether that the server has gone, and that its process id may be another's by now.
  child.on("exit", () => child.stdin.end("\n"));
  const exited = once(child, "close").then(() => {});

  function hears(success: string, failure?: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle = (fault?: string) => {
        clearTimeout(timer);
        lines.off("line", onLine).off("close", onClose);
        if (fault === undefined) resolve();
        else reject(complaintOf(fault));
      };
      const onLine = (line: string) => {
        if (line.includes(success)) settle();
        else if (failure && line.includes(failure)) settle(lastWords);
      };
      const onClose = () => settle(lastWords);
      const timer = setTimeout(settle, PATIENCE_MS, "no answer for a minute");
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
    await hears("Server is ready");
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
      await hears("Reloaded server configuration", "Failed to reload");
    },
  };
}

function complaintOf(fault: string): SkillguardError {
  return /address already in use|assign requested/.test(fault)
    ? new SkillguardError("invalid", `nats-server: ${fault}. Stop what is using it, or change mesh.listen`)
    : new SkillguardError("unavailable", `nats-server: ${fault}`);
}
