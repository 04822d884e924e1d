// One worker process, as the gateway sees it.
// A thread would not do.
// When one large allocation passes a worker thread's `resourceLimits`, Node aborts the whole process.
import { fork } from "node:child_process";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Seconds } from "../../../core/base/time.ts";
import { deny, overLimit } from "../../../core/review/verdict.ts";
import type { Job, JobResult, Reply } from "./protocol.ts";

const HEAP_LIMIT_MB = 192;
const TIME_LIMIT: Seconds = 5;
const START_LIMIT: Seconds = 30;
const IDLE_LIMIT: Seconds = 60;

/** V8 ends a process with one of these when its heap is full, or when it is asked for too large an array. */
const OUT_OF_MEMORY_SIGNALS = ["SIGABRT", "SIGTRAP", "SIGILL"];

const TOO_SLOW = { refusal: overLimit(`takes longer to analyse than the limit of ${TIME_LIMIT} s`) };
const TOO_BIG = { refusal: overLimit(`takes more memory to analyse than the limit of ${HEAP_LIMIT_MB} MB`) };

/** The result for a call that was not screened through no fault of its own. */
export const notScreened = (why: string): JobResult => ({
  refusal: deny("not_understood", `The call was not reviewed, because ${why}. Try it again.`),
});

export interface Worker {
  /** False once its process has ended, or has been told to. */
  isAlive(): boolean;
  /** Does one job, and must not be called again until that is done. It rejects only for a bug in the analysis. */
  run(job: Job, signal: AbortSignal): Promise<JobResult>;
}

function forkWorker() {
  const extension = extname(import.meta.url);
  // Run from source, under tsx or vitest, the worker needs a TypeScript loader of its own.
  const loader =
    extension === ".ts" ? ["--import", pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href] : [];
  return fork(new URL(`./main${extension}`, import.meta.url), [String(process.pid)], {
    execArgv: [...loader, `--max-old-space-size=${HEAP_LIMIT_MB}`],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
}

/** Starts a worker. It ends by itself when it has been idle for a minute, and while idle it keeps no process alive. */
export function startWorker(): Worker {
  const child = forkWorker();
  let isAlive = true;
  let isReady = false;
  let current: { job: Job; resolve(result: JobResult): void; reject(error: Error): void } | undefined;
  /** While a job is under way, this timer is also what keeps the gateway's process alive. */
  let timer: NodeJS.Timeout | undefined;

  function end(result: JobResult): void {
    isAlive = false;
    clearTimeout(timer);
    child.kill("SIGKILL");
    current?.resolve(result);
  }

  function endAfter(delay: Seconds, result: JobResult): NodeJS.Timeout {
    clearTimeout(timer);
    // If the gateway itself was held up, a reply may be waiting. `setImmediate` lets it be read first.
    const thisTimer = setTimeout(() => setImmediate(() => timer === thisTimer && end(result)), delay * 1000);
    timer = thisTimer;
    return thisTimer;
  }

  function sendJob(): void {
    if (!current) return;
    endAfter(TIME_LIMIT, TOO_SLOW);
    child.send(current.job);
  }

  child.on("message", (reply: Reply) => {
    if (!isAlive) return;
    if (reply === "ready") {
      isReady = true;
      sendJob();
    } else {
      if ("result" in reply) current?.resolve(reply.result);
      else current?.reject(new Error(reply.error));
      current = undefined;
      endAfter(IDLE_LIMIT, notScreened("its worker was idle")).unref();
    }
  });
  child.on("error", ({ message }) => end(notScreened(`its worker failed (${message})`)));
  child.on("exit", (code, signal) => {
    const isOutOfMemory = isReady && OUT_OF_MEMORY_SIGNALS.includes(signal ?? "");
    end(isOutOfMemory ? TOO_BIG : notScreened(`its worker ended (${signal ?? `exit code ${code}`})`));
  });
  child.unref();
  child.channel?.unref();

  return {
    isAlive: () => isAlive,
    run(job, signal) {
      const abort = () => end(notScreened("the gateway is stopping"));
      signal.addEventListener("abort", abort);
      return new Promise<JobResult>((resolve, reject) => {
        current = { job, resolve, reject };
        if (isReady) sendJob();
        else endAfter(START_LIMIT, notScreened(`its worker did not start within ${START_LIMIT} s`));
      }).finally(() => signal.removeEventListener("abort", abort));
    },
  };
}
