import { once } from "node:events";
import { messageOf } from "../../../core/base/errors.ts";
import { isObject, type JsonObject } from "../../../core/base/json.ts";
import type { ConnectionContext } from "./context.ts";
import { dial, type Endpoint, withConnectTimeout } from "./dial.ts";
import { startHeartbeat } from "./heartbeat.ts";
import { type Attempt, Misconfigured, unlessAborted } from "./stay-connected.ts";

const ANSWER_MS = 60_000;

export interface JsonSocket {
  send(frame: object): void;
  /** Sends the frame with a new id, and resolves to the first frame that comes back with that id. */
  request(frame: object): Promise<JsonObject>;
  /** Pings the peer, and resolves when it answers. */
  roundTrip(): Promise<void>;
}

/** How to speak to one kind of peer. */
interface Protocol {
  path: string;
  /** Gets each frame that answers no request, and throws if it is malformed. */
  onFrame(frame: JsonObject, socket: JsonSocket): void;
  /** Runs after a malformed frame, which may have held a change that we have now missed. */
  onMalformed(): void;
  /** Explains an HTTP status with which the peer turns the WebSocket down, if it has a known cause. */
  explainStatus(status: number | undefined): string | undefined;
}

/** Opens a WebSocket of JSON frames. */
export async function openJsonSocket(
  attempt: Attempt,
  endpoint: Endpoint,
  { dir, warn }: Pick<ConnectionContext, "dir" | "warn">,
  { path, onFrame, onMalformed, explainStatus }: Protocol,
): Promise<JsonSocket> {
  const { WebSocket } = await import("ws");
  const dialled = await dial(attempt, endpoint, dir);
  const url = endpoint.url.replace(/\/+$/, "").replace(path, "") + path;
  // One frame a turn, so that whoever awaits an answer has dealt with it before the next event arrives.
  const ws = new WebSocket(url, { createConnection: () => dialled, allowSynchronousEvents: false });
  const heartbeat = startHeartbeat(attempt, () => ws.readyState === ws.OPEN && ws.ping());
  const pending = new Map<unknown, (answer: JsonObject) => void>();
  let lastId = 0;

  const socket: JsonSocket = {
    roundTrip: heartbeat.roundTrip,
    send: (frame) => ws.send(JSON.stringify(frame)),
    request(frame) {
      const id = ++lastId;
      let timer: NodeJS.Timeout;
      const answer = new Promise<JsonObject>((resolve, reject) => {
        pending.set(id, resolve);
        timer = setTimeout(reject, ANSWER_MS, new Error("no answer came"));
        socket.send({ ...frame, id });
      });
      return unlessAborted(attempt, answer).finally(() => {
        clearTimeout(timer);
        pending.delete(id);
      });
    },
  };

  ws.on("pong", heartbeat.onPong);
  ws.on("unexpected-response", (_, { statusCode }) => {
    const answer = `it answered ${path} with HTTP ${statusCode}`;
    const cause = explainStatus(statusCode);
    attempt.abort(cause ? new Misconfigured(`${answer}. ${cause}`) : new Error(answer));
  });
  ws.on("error", (error) => attempt.abort(error));
  ws.on("close", () => attempt.abort(new Error("it closed the connection")));
  ws.on("message", (data) => {
    if (!heartbeat.isCurrent()) return;
    try {
      const frame: unknown = JSON.parse(String(data));
      if (!isObject(frame)) throw new Error("it is not an object");
      (pending.get(frame.id) ?? onFrame)(frame, socket);
    } catch (error) {
      warn(`could not use a message from ${endpoint.url}: ${messageOf(error)}`);
      onMalformed();
    }
  });
  await withConnectTimeout(attempt, once(ws, "open"));
  return socket;
}
