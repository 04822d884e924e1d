import type { Client, Input } from "../../client/index.ts";
import { codeOf, messageOf } from "../../core/base/errors.ts";
import { clip } from "../../core/base/text.ts";
import type { Report } from "./driver.ts";

const MAX_BACKLOG = 1000;

export const isPassing = (error: unknown) => codeOf(error) === "unavailable" || codeOf(error) === "rate_limited";

export type Reporter = ReturnType<typeof createReporter>;

/** Tells the gateway what happened. News is kept until it gets through; a state is simply said again. */
export function createReporter(gateway: () => Client, complain: (text: string) => void) {
  const states = new Map<string, Report>();
  const inFlight = new Set<Promise<void>>();
  let backlog: ((client: Client) => Promise<unknown>)[] = [];

  function tell(request: (client: Client) => Promise<unknown>, keep: boolean): Promise<void> {
    const sent = (async () => request(gateway()))()
      .catch((error) => {
        if (!isPassing(error)) complain(`the gateway refused a report: ${messageOf(error)}`);
        else if (keep && backlog.length < MAX_BACKLOG) backlog.push(request);
      })
      .then(() => void inFlight.delete(sent));
    inFlight.add(sent);
    return sent;
  }

  function state(device: string, report: Report): void {
    const { state, live, door } = report;
    states.set(device, report);
    void tell((client) => client.call("device.report", { device, state: clip(state, 255), live, door }), false);
  }

  const brief = <Told extends { reason?: string }>(told: Told) => ({
    ...told,
    reason: told.reason && clip(told.reason, 500),
  });

  return {
    state,
    result: (result: Input<"result">) => tell((client) => client.call("result", brief(result)), true),
    safetyMove: (move: Input<"device.safety_move">) =>
      void tell((client) => client.call("device.safety_move", brief(move)), true),
    alert: (alert: Input<"adapter.alert">) => void tell((client) => client.call("adapter.alert", brief(alert)), true),
    flushed: async () => void (await Promise.all(inFlight)),

    /** Also tells a restarted gateway every state again. */
    catchUp(): void {
      const unsent = backlog;
      backlog = [];
      for (const request of unsent) void tell(request, true);
      for (const [device, last] of states) state(device, { ...last, live: false });
    },
  };
}
