// What an adapter says about its devices apart from any command: their states, and the safety moves that it made itself.
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import { statesOf } from "../../../core/devices/verbs.ts";
import { splitAction } from "../../../core/protocol/constants.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { StateMachines } from "../skills/state-machines.ts";
import type { DeviceStates } from "./device-state.ts";
import type { Outcomes } from "./outcomes.ts";
import type { Safety } from "./safety.ts";
import type { SpendingRecords } from "./spending.ts";

/** As many as an adapter keeps for a gateway that it cannot reach. */
const REMEMBERED_MOVES = 1000;
/** The gateway makes these moves too, and a Skill that waits for one must not depend on who made it. */
const HEARD_BY_SKILLS = ["relock", "off_when"];

interface Deps {
  states: DeviceStates;
  outcomes: Pick<Outcomes, "onLiveReport">;
  safety: Pick<Safety, "onReport" | "onAdapterMove">;
  spending: Pick<SpendingRecords, "onReport">;
  alerts: Pick<Alerts, "raiseIfFaulty">;
  machines: Pick<StateMachines, "onSafetyMove">;
}

export function reportHandlers(
  { journal }: Pick<GatewayContext, "journal">,
  { states, outcomes, safety, spending, alerts, machines }: Deps,
): Handlers<"device.report" | "device.safety_move"> {
  /** The ids of the latest safety moves. An adapter reports a move again if it has had no answer. */
  let lastRecorded: string[] = [];

  return {
    "device.report"({ device: id, state, live, door, values }, adapter) {
      const reportable = statesOf(states.drivenBy(adapter, id))?.filter((known) => known !== "moving");
      if (reportable?.includes(state) === false)
        throw new SkillguardError("invalid", unknownNameMessage("state", state, reportable));

      // A lock that is turned by hand is unknown for a moment on its way from unlocked to locked.
      const before = states.lastKnown(id);
      states.note(id, { state, door, values });
      safety.onReport(id, before, { state, live });
      spending.onReport(id, values);

      if (live && state !== "offline" && state !== "unknown") outcomes.onLiveReport(id, state, adapter.id);
      return {};
    },

    "device.safety_move"({ id, ...move }, adapter) {
      const { device } = splitAction(move.action);
      states.drivenBy(adapter, device);
      if (id !== undefined && lastRecorded.includes(id)) return {};
      // The write is urgent, or a full disk would have the gateway make the same move again.
      journal.writeUrgently("lazy", () => {
        journal.record({ kind: "safety_move", actor: adapter.id, ...move });
        alerts.raiseIfFaulty(move.action, move, adapter.id);
        safety.onAdapterMove(device, move.outcome);
        if (move.outcome === "confirmed" && HEARD_BY_SKILLS.includes(move.cause)) machines.onSafetyMove(move.action);
      });
      if (id !== undefined) lastRecorded = [id, ...lastRecorded].slice(0, REMEMBERED_MOVES);
      return {};
    },
  };
}
