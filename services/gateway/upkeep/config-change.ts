import { isDeepStrictEqual } from "node:util";
import { connectionOf } from "../../../core/config/drivers.ts";
import { type Config, canSendMessages } from "../../../core/config/resolve.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Leases } from "../authority/leases.ts";
import type { DeviceStates } from "../devices/device-state.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { SafetyTimers } from "../devices/safety-timers.ts";
import type { Roster } from "../principals/roster.ts";
import type { GatewayContext } from "../runtime/context.ts";

interface Parts {
  leases: Leases;
  outcomes: Outcomes;
  safety: SafetyTimers;
  devices: DeviceStates;
  roster: Roster;
}

/** Ends whatever was permitted under the config `before` and has lost its footing in the current one. */
export function applyConfigChange(
  { store, journal, config }: GatewayContext,
  before: Config,
  revoked: string[],
  parts: Parts,
): void {
  const { leases, outcomes, safety, devices, roster } = parts;
  const now = config();
  const changed = (id: string) => !isDeepStrictEqual(wiringOf(before, id), wiringOf(now, id));

  if (store.settings.get("config_digest") !== now.digest) {
    store.settings.put("config_digest", now.digest);
    journal.record({ kind: "config_changed", actor: GATEWAY, digest: now.digest });
  }
  leases.revokeOrphans();
  safety.adjust();

  for (const task of store.tasks.dueBy(Infinity)) {
    if (task.state === "working") continue;
    const hasRequester = task.safety || task.cause || canSendMessages(now.principals.get(task.requester)?.role);
    if (changed(task.worker)) outcomes.abandon(task, `the config of ${task.worker} changed`);
    else if (!hasRequester) outcomes.abandon(task, `${task.requester} was removed`);
    else if (revoked.includes(task.requester))
      outcomes.abandon(task, `the credential of ${task.requester} was revoked`);
  }

  journal.afterCommit(() => {
    for (const id of before.devices.keys()) if (changed(id)) devices.forget(id);
    for (const id of before.principals.keys()) if (!now.principals.has(id)) roster.forget(id);
  });
}

/** All that decides which thing in the world a device's id stands for. */
function wiringOf({ devices, adapters }: Config, id: string) {
  const device = devices.get(id);
  const connection = device && connectionOf(device.driver);
  return [device, connection && adapters.get(device.adapter)?.[connection]];
}
