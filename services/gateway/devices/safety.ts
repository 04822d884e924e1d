// What a device's config demands, whatever the policies say: timed safety moves, `off_when`, and the rules of an opener.
// Each has a file of its own. This file passes every event to those that it concerns.

import type { Seconds } from "../../../core/base/time.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { Briefing } from "../../../core/protocol/operations/actuation.ts";
import type { Command, Failure } from "../../../core/tasks/task.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { Facts } from "../authority/facts.ts";
import type { InternalCommands } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import type { AdapterRuns } from "./adapter-runs.ts";
import type { DeviceStates } from "./device-state.ts";
import { createHeldUpMoves } from "./held-up-moves.ts";
import { createOffWhenRules, OFF_WHEN } from "./off-when.ts";
import { createOpeners } from "./openers.ts";
import { createSafetyTimers, type SafetyTimers } from "./safety-timers.ts";

export interface Safety extends SafetyTimers {
  /** Lists what a device's config has against a command. No policy and no override lifts these failures. */
  failuresOf(command: Command): Failure[];
  /** Returns what a device's adapter must be told with each heartbeat, if anything. */
  briefingOn(id: string): Briefing | undefined;
}

interface Deps {
  states: DeviceStates;
  facts: Facts;
  runs: Pick<AdapterRuns, "hasOurConfig">;
  internalCommands: Pick<InternalCommands, "orderSafetyMove">;
  alerts: Pick<Alerts, "raise">;
}

export function createSafety(context: GatewayContext, deps: Deps): Safety {
  const { clock, config } = context;
  const { facts, alerts } = deps;
  const startedAt: Seconds = clock.monotonic();
  const timers = createSafetyTimers(context, { ...deps, heldUp: createHeldUpMoves(clock, alerts) });
  const offWhen = createOffWhenRules(context, { ...deps, timers, heldUp: createHeldUpMoves(clock, alerts) });
  const openers = createOpeners(context, deps);

  /** Returns the device that a command would switch on: a relay itself, or the relay of an opener. */
  function switchedOnBy({ action }: Command): string | undefined {
    const { verb, device: id } = splitAction(action);
    const device = config().devices.get(id);
    if (device?.driver === "opener") return device.relay;
    return verb === "off" ? undefined : id;
  }

  return {
    ...timers,

    failuresOf(command) {
      const relay = switchedOnBy(command);
      return [...(relay ? offWhen.failuresOfSwitchingOn(relay) : []), ...openers.failuresOf(command)];
    },

    briefingOn(id) {
      const device = config().devices.get(id);
      if (device?.driver === "opener") return { device: id, closed: openers.isClosed(device) };
      const [relock, kept_off_by] = [timers.pendingRelock(id), offWhen.sourcesKeepingOff(id)];
      return relock || kept_off_by ? { device: id, relock, kept_off_by } : undefined;
    },

    fireDue: () => tryEach([timers.fireDue, offWhen.enforce], (job) => job()),

    whyNotDue: (task, device) =>
      task.safety === OFF_WHEN ? offWhen.whyNotDue(task.worker) : timers.whyNotDue(task, device),

    onClaim(task, device) {
      if (task.safety !== OFF_WHEN) timers.onClaim(task, device);
      context.journal.afterCommit(() => openers.onClaim(task));
    },

    onResult(task, device, outcome) {
      timers.onResult(task, device, outcome);
      openers.onResult(task, outcome);
    },

    onReport(id, before, report) {
      timers.onReport(id, before, report);
      if (report.state === "off") offWhen.onOff(id);
      if (report.state === "on" && before !== "on") openers.onRelayOn(id);
    },

    onAdapterStart(adapter, uptime) {
      timers.onAdapterStart(adapter, uptime);
      // An adapter that is older than this gateway has been listening all along.
      if (clock.monotonic() - uptime < startedAt) return;
      for (const sensor of config().adapters.get(adapter)?.sensors.keys() ?? []) facts.noteGap(sensor);
    },
  };
}
