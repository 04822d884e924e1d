import { styleText } from "node:util";
import { type DestinationStream, destination, pino, stdTimeFunctions } from "pino";
import { printable } from "../../core/base/text.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Failure } from "../../core/tasks/task.ts";
import type { LogLevel } from "./log-levels.ts";

interface LogLine {
  level: string;
  time: string;
  msg: string;
  failed?: Failure[];
}

/** Creates the log, which writes to standard output: JSON lines or, for a person, the same lines as text. */
export function createLog(level: LogLevel, format: "json" | "text"): Log {
  const stdout = destination({ fd: 1, sync: true, maxLength: 1024 * 1024 });
  // A log that cannot be written must not stop a door from locking. The audit trail is the record.
  stdout.on("error", () => {});
  const render = (line: string) => (format === "json" ? `${printable(line.trimEnd())}\n` : asText(JSON.parse(line)));
  const stream: DestinationStream = { write: (line) => void stdout.write(render(line)) };
  const options = {
    level,
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino(options, stream);
}

function asText({ level, time, msg, failed = [] }: LogLine): string {
  const colour = level === "error" ? "red" : level === "warn" ? "yellow" : "reset";
  const head = `${styleText("dim", new Date(time).toLocaleTimeString("en-GB"))}  ${styleText(colour, printable(msg))}`;
  return [head, ...failed.map(({ id, reason }) => printable(`            ${id}: ${reason}`)), ""].join("\n");
}
