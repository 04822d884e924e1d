// A store from the past, be it a backup or one that has lost its last writes, knows nothing of what was revoked, spent
// or unlocked since. So its authority is ended, and every lock is looked at.
import { randomBytes } from "node:crypto";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { describeRollback, type Rollback, rollbackIn } from "../../../core/audit/rollback.ts";
import type { Instant, Seconds } from "../../../core/base/time.ts";
import type { Store } from "../../../core/ports/store.ts";
import { REVOKED } from "../../../core/protocol/credential.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { DeviceStates } from "../devices/device-state.ts";
import type { SafetyTimers } from "../devices/safety-timers.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** Who froze the home, as a refusal names it. */
const FROZEN_BY = { restore: "a restore", rollback: "a rollback of the store" };
/** Long enough for an adapter to start, and to hear from its locks. */
const ALERT_IF_UNHEARD_FOR: Seconds = 30;

const AFTER_ROLLBACK =
  "The home is frozen, and every lease, login and credential has been ended. " +
  "Check skillguard state and skillguard skill list, then run skillguard thaw. " +
  "Or stop the gateway and run: skillguard restore FILE --force";

/** Whether an owner has yet to thaw the home after a restore or a rollback. */
export const awaitsThaw = (store: Pick<Store, "settings">) =>
  Object.values(FROZEN_BY).includes(store.settings.get("frozen_by") ?? "");

/**
 * Freezes the home, and ends every lease, login, conversation and credential in the store.
 * Open commands are left for the next start, which closes them as it does after any crash.
 */
export function revokeAfterRestore(store: Store, now: Instant, rollback?: Rollback): void {
  store.transaction("synced", () => {
    const [last] = store.audit.list({ limit: 1 });
    store.settings.put("frozen_by", rollback ? FROZEN_BY.rollback : FROZEN_BY.restore);
    store.settings.put("commit", randomBytes(16).toString("hex"));
    for (const table of [store.deliveries, store.logins, store.conversations, store.openCalls, store.machines])
      for (const key of table.all().keys()) table.delete(key);
    // The home's own get new keys at the next start. One that joined must be invited again.
    for (const [id, { status }] of store.verifiers.all()) {
      if (status) store.verifiers.put(id, REVOKED);
      else store.verifiers.delete(id);
    }
    const as_of = last?.at ?? now;
    store.audit.append({ kind: "restored", actor: GATEWAY, as_of, lost_through: rollback?.lost_through }, now);
  });
}

/** Tells the owners why the home has started frozen, if the last row before this start records a rollback. */
export function announceRollback(lastRow: AuditEntry | undefined, alerts: Pick<Alerts, "raise">): void {
  const rollback = rollbackIn(lastRow);
  if (!rollback) return;
  const reason = `${describeRollback(rollback)}. ${AFTER_ROLLBACK}`;
  alerts.raise({ cause: "store_rolled_back", subject: "store", reason });
}

interface Parts {
  devices: Pick<DeviceStates, "reported">;
  safety: Pick<SafetyTimers, "relockNow">;
  alerts: Pick<Alerts, "raise">;
}

/**
 * Returns a job that looks at each lock once, when it first reports after a restore. An open lock that has
 * `relock_after` is relocked. The owners are told of any other open lock, and of a lock that stays silent.
 */
export function createLockCheck(
  { store, clock, config }: GatewayContext,
  { devices, safety, alerts }: Parts,
): () => void {
  const began = clock.monotonic();
  const unchecked = new Set(awaitsThaw(store) ? config().devices.keys() : []);
  const silent = new Set<string>();
  const alert = (subject: string, reason: string) => alerts.raise({ cause: "safety_waiting", subject, reason });

  return () => {
    for (const id of unchecked) {
      const device = config().devices.get(id);
      const state = devices.reported(id)?.state ?? "unknown";
      if (device?.kind !== "lock" || state === "locked") unchecked.delete(id);
      else if (state !== "unknown" && state !== "offline") {
        unchecked.delete(id);
        if (device.relock_after) safety.relockNow(id);
        else alert(id, `${id} is ${state} after the restore, and has no relock_after. Lock it, if it should be locked`);
      } else if (!silent.has(id) && clock.monotonic() - began >= ALERT_IF_UNHEARD_FOR) {
        silent.add(id);
        alert(id, `${id} has not reported since the restore, and may be unlocked. Check the door and its adapter`);
      }
    }
  };
}
