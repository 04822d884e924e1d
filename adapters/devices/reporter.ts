import type { Client, Input } from "../../client/index.ts";
import { codeOf, messageOf } from "../../core/base/errors.ts";
import { clip } from "../../core/base/text.ts";

const MAX_BACKLOG = 1000;

type DeviceReport = Omit<Input<"device.report">, "device">;

/** Says whether a call to the gateway failed for a reason that will pass, so that it is worth making again. */
export const isTransient = (error: unknown) => codeOf(error) === "unavailable" || codeOf(error) === "rate_limited";

export interface Reporter {
  state(device: string, report: DeviceReport): void;
  /** Resolves once the result has been sent, or kept for `catchUp`. */
  result(result: Input<"result">): Promise<void>;
  safetyMove(move: Input<"device.safety_move">): void;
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
  let backlog: ((client: Client) => Promise<unknown>)[] = [];

  function send(request: (client: Client) => Promise<unknown>, keep: boolean): Promise<void> {
    const sent = (async () => request(gateway()))()
      .catch((error) => {
        if (!isTransient(error)) warn(`the gateway refused a report: ${messageOf(error)}`);
        else if (keep && backlog.length < MAX_BACKLOG) backlog.push(request);
      })
      .then(() => void inFlight.delete(sent));
    inFlight.add(sent);
    return sent;
  }

  function state(device: string, report: DeviceReport): void {
    const { state, live, door, values } = report;
    states.set(device, report);
    const input = { device, state: clip(state, 255), live, door, values };
    void send((client) => client.call("device.report", input), false);
  }

  const withShortReason = <Payload extends { reason?: string }>(payload: Payload) => ({
    ...payload,
    reason: payload.reason && clip(payload.reason, 500),
  });

  return {
    state,
    result: (result) => send((client) => client.call("result", withShortReason(result)), true),
    safetyMove: (move) => void send((client) => client.call("device.safety_move", withShortReason(move)), true),
    alert: (alert) => void send((client) => client.call("adapter.alert", withShortReason(alert)), true),
    flushed: async () => void (await Promise.all(inFlight)),

    catchUp() {
      const unsent = backlog;
      backlog = [];
      for (const request of unsent) void send(request, true);
      for (const [device, last] of states) state(device, { ...last, live: false });
    },
  };
}
