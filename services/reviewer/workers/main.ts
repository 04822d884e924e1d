// The program that a worker process runs. It screens one call at a time. Its one argument is the gateway's process id.
import { Worker } from "node:worker_threads";
import { messageOf } from "../../../core/base/errors.ts";
import { type Job, screen } from "../screen.ts";
import type { Reply } from "./protocol.ts";

// An idle worker ends when the gateway disconnects. A worker that is stuck in a call would never notice, so a second
// thread kills the process once it has lost its parent.
const WATCHDOG = `
  setInterval(() => process.ppid === ${Number(process.argv[2])} || process.kill(process.pid, "SIGKILL"), 250);
`;
new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();

function replyTo(job: Job): Reply {
  try {
    return { result: screen(job) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

const send = (reply: Reply) => process.send?.(reply);

process.on("message", (job: Job) => send(replyTo(job)));
send("ready");
