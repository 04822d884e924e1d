// What an adapter says about its devices apart from any command: their states, and the safety moves that it timed itself.
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import { statesOf } from "../../../core/devices/verbs.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { DeviceStates } from "./device-state.ts";
import type { Outcomes } from "./outcomes.ts";
import type { SafetyTimers } from "./safety-timers.ts";
import type { SpendingRecords } from "./spending.ts";

interface Deps {
  states: DeviceStates;
  outcomes: Pick<Outcomes, "onLiveReport">;
  safety: SafetyTimers;
  spending: Pick<SpendingRecords, "onReport">;
  alerts: Pick<Alerts, "raiseIfFaulty">;
}

export function reportHandlers(
  { journal }: Pick<GatewayContext, "journal">,
  { states, outcomes, safety, spending, alerts }: Deps,
): Handlers<"device.report" | "device.safety_move"> {
  return {
    "device.report"({ device: id, state, live, door, values }, adapter) {
      const reportable = statesOf(states.drivenBy(adapter, id))?.filter((known) => known !== "moving");
      if (reportable?.includes(state) === false)
        throw new SkillguardError("invalid", unknownNameMessage("state", state, reportable));

      // A lock that is turned by hand is unknown for a moment on its way from unlocked to locked.
      const before = states.lastKnown(id);
      states.note(id, { state, door, values });
      spending.onReport(id, values);
      if (!live || state === "offline" || state === "unknown") return {};
      outcomes.onLiveReport(id, state, adapter.id);
      safety.onLiveReport(id, before, state);
      return {};
    },

    "device.safety_move"(move, adapter) {
      const { device } = splitAction(move.action);
      states.drivenBy(adapter, device);
      journal.write("lazy", () => {
        journal.record({ kind: "safety_move", actor: adapter.id, ...move });
        alerts.raiseIfFaulty(move.action, move, adapter.id);
        if (move.outcome === "confirmed") safety.onSwitchedOff(device);
      });
      return {};
    },
  };
}
