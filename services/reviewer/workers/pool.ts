// Shares a few worker processes between the hosts. Each host has its own queue and uses one worker at a time,
// so a host that floods the gateway, or whose calls all run to the time limit, delays only itself.
import { deny } from "../../../core/review/verdict.ts";
import type { Job, JobResult } from "./protocol.ts";
import { notScreened, startWorker, type Worker } from "./worker.ts";

const MAX_WORKERS = 2;
/** How many calls each host may have in its queue. */
const MAX_WAITING = 64;

const QUEUE_FULL: JobResult = {
  refusal: deny(
    "not_understood",
    `The call was not reviewed, because this host is at the limit of ${MAX_WAITING} waiting calls. Try it again shortly.`,
  ),
};

interface Waiting {
  job: Job;
  stopping: AbortSignal;
  /** Takes the call out of its queue when its host has no time left to wait. */
  expiry: NodeJS.Timeout;
  resolve(result: JobResult | Promise<JobResult>): void;
}

/** Does a job in a worker. */
export type Pool = <Of extends Job>(job: Of, stopping: AbortSignal) => Promise<JobResult<Of>>;

/** No worker is started until a job needs one. */
export function createPool(start: () => Worker = startWorker): Pool {
  /** By host, in the order in which the hosts get their turns. */
  const queues = new Map<string, Set<Waiting>>();
  const busyHosts = new Set<string>();
  let idle: Worker[] = [];

  async function run({ job, stopping }: Waiting): Promise<JobResult> {
    if (stopping.aborted) return notScreened("the gateway is stopping");
    idle = idle.filter((worker) => worker.isAlive());
    // Take the worker that was used last, so that a second worker stays idle and ends.
    const worker = idle.pop() ?? start();
    try {
      return await worker.run(job, stopping);
    } finally {
      idle.push(worker);
    }
  }

  function dispatch(): void {
    for (const [host, queue] of queues) {
      const [next] = queue;
      if (!next || busyHosts.has(host) || busyHosts.size >= MAX_WORKERS) continue;
      queue.delete(next);
      clearTimeout(next.expiry);
      busyHosts.add(host);
      next.resolve(
        run(next).finally(() => {
          busyHosts.delete(host);
          // This host's next turn comes after every other host's.
          queues.delete(host);
          queues.set(host, queue);
          dispatch();
        }),
      );
    }
  }

  const enqueue = (job: Job, stopping: AbortSignal) =>
    new Promise<JobResult>((resolve) => {
      const queue = queues.get(job.host) ?? new Set();
      if (queue.size >= MAX_WAITING) return resolve(QUEUE_FULL);
      const expire = () => {
        queue.delete(waiting);
        resolve(notScreened("its time ran out while it waited behind other calls"));
      };
      const waiting = { job, stopping, resolve, expiry: setTimeout(expire, job.timeout * 1000) };
      queues.set(job.host, queue.add(waiting));
      dispatch();
    });
  // A worker answers each kind of job with its own kind of result, which the types of a message cannot show.
  return enqueue as Pool;
}
