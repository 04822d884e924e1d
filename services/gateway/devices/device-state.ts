import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import type { ResolvedDevice } from "../../../core/config/resolve.ts";
import { canPerform, verbsOf } from "../../../core/devices/verbs.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { Parsed } from "../../../core/protocol/operations/index.ts";
import type { Roster } from "../principals/roster.ts";
import type { GatewayContext } from "../runtime/context.ts";

type Said = Pick<Parsed<"device.report">, "state" | "door">;

interface ReportedState extends Said {
  /** When it came within reach, on the monotonic clock. */
  since: Seconds;
}

const isKnown = (state: string) => state !== "unknown" && state !== "offline";

export type DeviceStates = ReturnType<typeof createDeviceStates>;

/** What the gateway believes about each device, and who may tell it. */
export function createDeviceStates({ store, clock, config }: GatewayContext, roster: Pick<Roster, "isOnline">) {
  const beliefs = new Map<string, ReportedState>();
  /** By device: the last state that it reported, other than unknown and offline. */
  const lastKnown = new Map<string, string>();

  /** A command that is overdue does not count, so that a failure to close it cannot keep a door from being relocked. */
  const isMoving = (id: string) =>
    store.tasks
      .listActive()
      .some((task) => task.worker === id && task.state === "working" && clock.now() < task.due_at);

  /** A report is only as good as the adapter that would correct it. */
  function reported(id: string): ReportedState | undefined {
    return roster.isOnline(config().devices.get(id)?.adapter ?? "") ? beliefs.get(id) : undefined;
  }

  const stateOf = (id: string) => (isMoving(id) ? "moving" : (reported(id)?.state ?? "unknown"));

  return {
    isMoving,
    reported,
    state: (id: string) => (config().devices.has(id) ? stateOf(id) : undefined),
    lastKnown: (id: string) => lastKnown.get(id),
    staleState: (id: string) => (isKnown(stateOf(id)) ? undefined : lastKnown.get(id)),
    forget: (id: string) => void beliefs.delete(id),

    note(id: string, { state, door }: Said): void {
      const before = reported(id);
      if (isKnown(state)) lastKnown.set(id, state);
      beliefs.set(id, { state, door, since: before && before.state !== "offline" ? before.since : clock.monotonic() });
    },

    list: () =>
      [...config().devices].map(([id, device]) => ({
        id,
        kind: device.kind,
        state: stateOf(id),
        verbs: [...verbsOf(device).keys()].filter((verb) => canPerform(device, verb)),
        args: Object.fromEntries(
          [...verbsOf(device)]
            .filter(([, { args }]) => args.size > 0)
            .map(([verb, { args }]) => [verb, Object.fromEntries(args)]),
        ),
      })),

    drivenBy(caller: Caller, id: string): ResolvedDevice {
      const device = config().devices.get(id);
      if (!device) throw new SkillguardError("not_found", unknownNameMessage("device", id, config().devices.keys()));
      if (device.adapter !== caller.id) throw new SkillguardError("forbidden", `${id} does not belong to ${caller.id}`);
      return device;
    },
  };
}
