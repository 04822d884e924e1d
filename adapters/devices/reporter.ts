import { randomUUID } from "node:crypto";
import type { Client, Input } from "../../client/index.ts";
import { codeOf, messageOf } from "../../core/base/errors.ts";
import { clip } from "../../core/base/text.ts";
import { formatDuration, type Seconds } from "../../core/base/time.ts";

const MAX_BACKLOG = 1000;
/** A safety move that is reported later than this says how late, because its audit row is dated when it arrives. */
const LATE: Seconds = 5;

interface Request {
  call(client: Client): Promise<unknown>;
  /** Whether to send it again if it does not get through. */
  keep: boolean;
  /** Called when it will not be sent again. */
  onDone?(): void;
}

type DeviceReport = Omit<Input<"device.report">, "device">;

/** Says whether a call to the gateway failed for a reason that will pass, so that it is worth making again. */
export const isTransient = (error: unknown) => codeOf(error) === "unavailable" || codeOf(error) === "rate_limited";

export interface Reporter {
  state(device: string, report: DeviceReport): void;
  /** Resolves once the result has been sent, or kept for `catchUp`. */
  result(result: Input<"result">): Promise<void>;
  /** Resolves once the gateway has had the report, however long that takes. */
  safetyMove(move: Input<"device.safety_move">): Promise<void>;
  alert(alert: Input<"adapter.alert">): void;
  /** Resolves when every report that is on its way has been answered. */
  flushed(): Promise<void>;
  /** Sends what has not got through, and then every device's state again, in case the gateway has restarted. */
  catchUp(): void;
}

/**
 * Reports to the gateway. Results, safety moves and alerts are kept until they get through. States are not kept,
 * because `catchUp` sends the latest again.
 */
export function createReporter(gateway: () => Client, warn: (text: string) => void): Reporter {
  const states = new Map<string, DeviceReport>();
  const inFlight = new Set<Promise<void>>();
  let backlog: Request[] = [];

  function send(request: Request): Promise<void> {
    const sent = (async () => request.call(gateway()))()
      .catch((error) => {
        if (!isTransient(error)) warn(`the gateway refused a report: ${messageOf(error)}`);
        else if (request.keep && backlog.length < MAX_BACKLOG) backlog.push(request);
      })
      .then(() => {
        inFlight.delete(sent);
        if (!backlog.includes(request)) request.onDone?.();
      });
    inFlight.add(sent);
    return sent;
  }

  function state(device: string, report: DeviceReport): void {
    const { state, live, door, values } = report;
    states.set(device, report);
    const input = { device, state: clip(state, 255), live, door, values };
    void send({ call: (client) => client.call("device.report", input), keep: false });
  }

  const withShortReason = <Payload extends { reason?: string }>(payload: Payload) => ({
    ...payload,
    reason: payload.reason && clip(payload.reason, 500),
  });

  function safetyMove(move: Input<"device.safety_move">): Promise<void> {
    const [id, madeAt] = [randomUUID(), performance.now()];
    return new Promise((onDone) => {
      const call = (client: Client) => {
        const reason = withAge(move.reason, (performance.now() - madeAt) / 1000);
        return client.call("device.safety_move", withShortReason({ ...move, id, reason }));
      };
      void send({ call, keep: true, onDone });
    });
  }

  return {
    state,
    result: (result) => send({ call: (client) => client.call("result", withShortReason(result)), keep: true }),
    safetyMove,
    alert: (alert) => void send({ call: (client) => client.call("adapter.alert", withShortReason(alert)), keep: true }),
    flushed: async () => void (await Promise.all(inFlight)),

    catchUp() {
      const unsent = backlog;
      backlog = [];
      for (const request of unsent) void send(request);
      for (const [device, last] of states) state(device, { ...last, live: false });
    },
  };
}

function withAge(reason: string | undefined, age: Seconds): string | undefined {
  if (age < LATE) return reason;
  const note = `the adapter made this move ${formatDuration(Math.round(age))} ago, while it could not reach the gateway`;
  return reason ? `${note}; ${reason}` : note;
}
