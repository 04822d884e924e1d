// A relay's `off_when`: while a fact has a certain value, the relay is switched off, and nothing may switch it on.
// An adapter switches its relay off by itself when it hears the sensor. In every other case the gateway orders it.

import { equal } from "../../../core/base/json.ts";
import { formatList, show } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { ResolvedDevice } from "../../../core/config/resolve.ts";
import { isButton } from "../../../core/config/sensors.ts";
import { safetyMoveOf } from "../../../core/devices/kinds/index.ts";
import { offWhenOf, waitAfterFailedSwitchOffs } from "../../../core/devices/safety-moves.ts";
import type { Failure } from "../../../core/tasks/task.ts";
import type { FactReport, Facts } from "../authority/facts.ts";
import type { InternalCommands } from "../messaging/internal-commands.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { tryEach } from "../runtime/jobs.ts";
import type { AdapterRuns } from "./adapter-runs.ts";
import type { DeviceStates } from "./device-state.ts";
import type { HeldUpMoves } from "./held-up-moves.ts";
import type { SafetyTimers } from "./safety-timers.ts";

/** What tasks, audit rows and blocks call this safety move. */
export const OFF_WHEN = "off_when";

type Reading = Pick<FactReport, "fact" | "value">;

/** A principal can be a source of several facts. */
const keyOf = (fact: string, source: string) => `${fact} ${source}`;

export interface OffWhenRules {
  /** Lists the sources whose last report keeps a device off. It is undefined if the device has no `off_when`. */
  sourcesKeepingOff(id: string): string[] | undefined;
  /** Fails a command that would switch a device on while its `off_when` holds. */
  failuresOfSwitchingOn(id: string): Failure[];
  /** Says why a switch-off that was sent should not be granted after all, if there is a reason. */
  whyNotDue(id: string): string | undefined;
  /** Notes that a relay has reported that it is off, so that the next switch-off does not wait. */
  onOff(id: string): void;
  /** Sends a switch-off to each relay that must be off and is not known to be. */
  enforce(): void;
}

interface Deps {
  states: Pick<DeviceStates, "reported">;
  facts: Pick<Facts, "get" | "watch">;
  runs: Pick<AdapterRuns, "hasOurConfig">;
  internalCommands: Pick<InternalCommands, "orderSafetyMove">;
  heldUp: HeldUpMoves;
  timers: Pick<SafetyTimers, "isBusy">;
}

export function createOffWhenRules(
  { store, journal, clock, config }: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  { states, facts, runs, internalCommands, heldUp, timers }: Deps,
): OffWhenRules {
  /** By relay: how many switch-offs in a row were not confirmed, and when to try again, on the monotonic clock. */
  const retries = new Map<string, { failures: number; at: Seconds }>();

  /**
   * Keeps each source's own value, because a fact has only the latest. Otherwise a dry sensor in the bathroom would
   * hide a wet one in the kitchen. Only an owner's report overrules the other sources.
   */
  function rememberReading({ fact, source, value, inForce }: FactReport): void {
    const overrules = config().owners.includes(source) && equal(inForce, value);
    const outdated = [...store.offWhenReadings.all()].filter(
      ([, kept]) => kept.fact === fact && (overrules || kept.source === source) && !equal(kept.value, value),
    );
    const isNew = isWorthKeeping(source, { fact, value }) && !hasReported(source, { fact, value });
    if (outdated.length === 0 && !isNew) return;

    journal.writeUrgently("synced", () => {
      for (const [key] of outdated) store.offWhenReadings.delete(key);
      if (isNew) store.offWhenReadings.put(keyOf(fact, source), { fact, source, value });
    });
  }

  /** A button's press is not kept, because the button never reports that the press has ended. */
  function isWorthKeeping(source: string, reading: Reading): boolean {
    const sensor = config().sensors.get(source);
    if (sensor && isButton(sensor)) return false;
    return [...config().devices.values()].some((device) => equal(offWhenOf(device), reading));
  }

  function hasReported(source: string, { fact, value }: Reading): boolean {
    return equal(store.offWhenReadings.get(keyOf(fact, source))?.value, value);
  }

  /** A value counts even if its sensor can no longer be heard. An initial value has no source. */
  function judge(id: string) {
    const condition = offWhenOf(config().devices.get(id));
    if (!condition) return undefined;
    const seen = facts.get(condition.fact);
    const isInForce = equal(seen?.value, condition.value);
    const sources = (config().facts.get(condition.fact)?.sources ?? []).filter(
      (source) => (isInForce && seen?.source === source) || hasReported(source, condition),
    );
    return { ...condition, sources, holds: isInForce || sources.length > 0 };
  }

  function isLeftToAdapter(adapter: string, sources: string[]): boolean {
    return sources.some((source) => config().sensors.get(source)?.adapter === adapter) && runs.hasOurConfig(adapter);
  }

  function enforceOn(id: string, device: ResolvedDevice): void {
    const move = safetyMoveOf(device);
    const { holds, sources = [] } = judge(id) ?? {};
    const state = states.reported(id)?.state ?? "offline";
    if (!holds || !move || state === "off") {
      retries.delete(id);
      heldUp.forget(id);
    } else if (state === "offline") {
      retries.delete(id);
      heldUp.noteUnreachable(id);
    } else if (!isLeftToAdapter(device.adapter, sources) && isReadyForAttempt(id)) {
      // The attempt counts as failed until the relay reports that it is off, because an adapter that dies gives no result.
      const failures = (retries.get(id)?.failures ?? 0) + 1;
      retries.set(id, { failures, at: clock.monotonic() + waitAfterFailedSwitchOffs(failures) });
      internalCommands.orderSafetyMove(id, { ...move, name: OFF_WHEN });
    }
  }

  function isReadyForAttempt(id: string): boolean {
    return !timers.isBusy(id) && clock.monotonic() >= (retries.get(id)?.at ?? -Infinity);
  }

  facts.watch(rememberReading);

  return {
    sourcesKeepingOff: (id) => judge(id)?.sources,

    failuresOfSwitchingOn(id) {
      const verdict = judge(id);
      if (!verdict?.holds) return [];
      const { fact, value, sources } = verdict;
      const reporters = sources.length > 0 ? formatList(sources, "and") : "a source";
      const nextStep = `It can be switched on after ${reporters} ${sources.length > 1 ? "report" : "reports"} another value`;
      return [{ id: OFF_WHEN, reason: `${id} must stay off while ${fact} is ${show(value)}. ${nextStep}` }];
    },

    whyNotDue: (id) => (judge(id)?.holds ? undefined : "it is no longer due"),

    onOff: (id) => void retries.delete(id),

    enforce() {
      const relays = [...config().devices].filter(([, device]) => offWhenOf(device));
      tryEach(relays, ([id, device]) => enforceOn(id, device));
    },
  };
}
