// The program that a worker process runs. It screens one call at a time, and ends when the gateway disconnects.
import { createContext, Script } from "node:vm";
import { messageOf } from "../../../core/errors.ts";
import { type Job, screen } from "../screen.ts";
import { type Reply, TIME_LIMIT } from "./protocol.ts";

// `vm` is here for its timeout, which interrupts any JavaScript, even a regular expression. Because the worker
// enforces the limit itself, it does not run on for ever after the gateway has been killed.
const script = new Script("screen(job)");
const context = createContext({ screen });

function replyTo(job: Job): Reply {
  try {
    return { outcome: script.runInContext(Object.assign(context, { job }), { timeout: TIME_LIMIT * 1000 }) };
  } catch (error) {
    // The timeout's error belongs to the other context, so it is no instance of this context's Error.
    return Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? "timed_out" : { error: messageOf(error) };
  }
}

const send = (reply: Reply) => process.send?.(reply);

process.on("message", (job: Job) => send(replyTo(job)));
send("ready");
