// The program that a worker process runs. It does one job at a time. Its one argument is the gateway's process id.
import { Worker } from "node:worker_threads";
import { messageOf } from "../../../core/base/errors.ts";
import { reportOn } from "../../../core/clean/report.ts";
import { scanSkill } from "../../../core/scan/index.ts";
import { screen } from "../screen.ts";
import type { Job, Reply, ScanJob, ScanResult } from "./protocol.ts";

// An idle worker ends when the gateway disconnects. A worker that is stuck in a call would never notice, so a second
// thread kills the process once it has lost its parent.
const WATCHDOG = `
  setInterval(() => process.ppid === ${Number(process.argv[2])} || process.kill(process.pid, "SIGKILL"), 250);
`;
new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();

/** Processor time is counted, so that a busy machine does not cut a scan short. */
function scan({ contents, marked, limit }: ScanJob): ScanResult {
  const began = process.cpuUsage();
  const isOutOfTime = () => process.cpuUsage(began).user > limit * 1e6;
  const report = reportOn(contents, (files) => scanSkill(files, isOutOfTime).findings, marked);
  return { ...report, isCut: isOutOfTime() };
}

function replyTo(job: Job): Reply {
  try {
    return { result: "contents" in job ? scan(job) : screen(job) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

const send = (reply: Reply) => process.send?.(reply);

process.on("message", (job: Job) => send(replyTo(job)));
send("ready");
