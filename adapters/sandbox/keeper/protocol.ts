// What a runner and a keeper say to each other. One connection is one call, and each message is a line of JSON.
import type { Duplex } from "node:stream";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { Resource } from "../../../core/review/resources.ts";
import type { Environment, Launch } from "../platform.ts";

export interface CallRequest {
  confinement: Confinement;
  command: string;
  cwd: string;
  /** The environment of the host's shell, with its secrets. */
  env: Environment;
  /** The path of the call's terminal, if it has one. */
  terminal?: string;
}

export interface Prepared {
  launch: Launch;
  /** Two named pipes, for the call's stdout and stderr. */
  pipes: [string, string];
}

/** How a command ended. */
export interface Outcome {
  failed: boolean;
  /** The end of what it printed. */
  output: string;
}

/** Something that the sandbox kept from a call. */
export interface Stop extends Resource {
  /** A sentence that tells the agent more. */
  reason?: string;
  /** Whether a yes from the user could allow it. */
  askable: boolean;
}

export type ToKeeper =
  | ({ type: "prepare" } & CallRequest)
  /** It takes the place of a call. The keeper kills all of the conversation's processes, and then answers. */
  | { type: "end-jobs" }
  /** From now on, the keeper kills this group of processes if the connection drops. */
  | { type: "started"; group: number }
  | { type: "signal"; signal: NodeJS.Signals }
  | ({ type: "finish" } & Outcome);

export type ToRunner =
  | ({ type: "prepared" } & Prepared)
  | { type: "finished"; stops: Stop[] }
  | { type: "failed"; reason: string }
  | { type: "jobs-ended"; hadJobs: boolean };

export interface Channel<Sent, Received> {
  /** Resolves once the kernel has the message, or the other side has gone. */
  send(message: Sent): Promise<void>;
  /** Resolves to undefined when the other side has gone. */
  receive(): Promise<Received | undefined>;
  close(): void;
}

export function channelOver<Sent, Received>(socket: Duplex): Channel<Sent, Received> {
  // A broken connection shows as the end of the messages.
  const lines = linesOf(socket.on("error", () => {}));
  return {
    send: (message) => new Promise((resolve) => socket.write(`${JSON.stringify(message)}\n`, () => resolve())),
    receive: () =>
      lines.next().then(
        ({ value }) => value && JSON.parse(value),
        () => undefined,
      ),
    close: () => void socket.destroy(),
  };
}

async function* linesOf(socket: Duplex): AsyncGenerator<string, undefined> {
  let rest = "";
  for await (const text of socket.setEncoding("utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}
