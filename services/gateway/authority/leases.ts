import { randomBytes } from "node:crypto";
import { hasEnded, type Lease, type LeaseContext, leaseStatus } from "../../../core/authorization/lease.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Instant, Seconds } from "../../../core/base/time.ts";
import { canSendMessages, messagingPrincipals } from "../../../core/config/resolve.ts";
import { findVerb } from "../../../core/devices/verbs.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import { firstPage, MAX_PAGE_ITEMS } from "../../../core/protocol/operations/paging.ts";
import type { GatewayContext } from "../runtime/context.ts";

const randomId = (bytes: number) => randomBytes(bytes).toString("hex");

export interface Leases {
  handlers: Handlers<"lease.grant" | "lease.list" | "lease.revoke" | "lease.revoke_all">;
  /** What a lease's status depends on, beside the lease itself. */
  context(): LeaseContext;
  /** Takes one use from a lease, if its uses are counted. */
  spendUse(id: string): void;
  /** Revokes the leases whose issuer or holder has left the config, so that a new principal of that name cannot get them. */
  revokeOrphans(): void;
  /** Moves every lease back in time. A clock that has stepped back then neither lengthens a lease nor revives one. */
  backdate(by: Seconds): void;
  /** Deletes the leases that ended before this time. */
  deleteOlderThan(time: Instant): void;
}

export function createLeases({ store, journal, clock, config }: GatewayContext): Leases {
  /** A commit is a random id that each lease carries. Replacing it ends every lease at once. */
  function newCommit(): string {
    const commit = randomId(16);
    store.settings.put("commit", commit);
    return commit;
  }

  let commit = store.settings.get("commit") ?? journal.write("synced", newCommit);

  function context(): LeaseContext {
    return {
      now: clock.now(),
      commit,
      boot: clock.boot,
      clockSynchronised: clock.synchronised(),
      timezone: config().timezone,
    };
  }

  function view(lease: Lease) {
    const { boot: _, ...visible } = lease;
    return { ...visible, status: leaseStatus(lease, context()) };
  }

  const living = () => store.leases.all().filter((lease) => !hasEnded(leaseStatus(lease, context())));

  function revoke(lease: Lease, actor: string, reason?: string): Lease {
    const revoked = { ...lease, revoked_at: clock.now() };
    journal.writeUrgently("synced", () => {
      store.leases.put(revoked);
      journal.record({ kind: "lease_revoked", actor, lease_id: lease.id, reason });
    });
    return revoked;
  }

  const handlers: Leases["handlers"] = {
    "lease.grant"({ grantee, scope, duration_sec, uses, hours }, caller) {
      const holders = messagingPrincipals(config());
      if (!holders.includes(grantee))
        throw new SkillguardError("invalid", unknownNameMessage("agent", grantee, holders));
      const fault = scope.map((action) => findVerb(config().devices, action)).find((verb) => typeof verb === "string");
      if (fault) throw new SkillguardError("invalid", fault);

      const now = clock.now();
      const lease: Lease = {
        id: `l-${randomId(6)}`,
        issuer: caller.id,
        grantee,
        scope: [...new Set(scope)],
        base_commit: commit,
        granted_at: now,
        expires_at: now + duration_sec,
        uses_left: uses,
        hours,
        boot: clock.boot,
      };
      journal.write("synced", () => {
        store.leases.put(lease);
        journal.record({ kind: "lease_granted", actor: caller.id, lease });
      });
      return view(lease);
    },

    "lease.list"({ all, after, limit }, caller) {
      const grantee = caller.role === "agent" ? caller.id : undefined;
      if (after !== undefined) {
        const last = store.leases.get(after);
        if (!last || last.grantee !== (grantee ?? last.grantee))
          throw new SkillguardError("not_found", `there is no lease ${after}; list again without \`after\``);
      }
      function* matches() {
        for (const lease of store.leases.scan({ after, grantee })) {
          const shown = view(lease);
          if (all || !hasEnded(shown.status)) yield shown;
        }
      }
      const isPaged = after !== undefined || limit !== undefined;
      return isPaged ? firstPage(matches(), limit ?? MAX_PAGE_ITEMS) : [...matches()];
    },

    "lease.revoke"({ id }, caller) {
      const lease = store.leases.get(id);
      if (!lease) throw new SkillguardError("not_found", `there is no lease ${id}`);
      return view(lease.revoked_at === undefined ? revoke(lease, caller.id) : lease);
    },

    "lease.revoke_all"(_, caller) {
      const revoked = living().length;
      commit = journal.writeUrgently("synced", () => {
        const next = newCommit();
        journal.record({ kind: "leases_superseded", actor: caller.id, commit: next });
        return next;
      });
      return { revoked, commit };
    },
  };

  return {
    handlers,
    context,

    spendUse(id: string): void {
      const lease = store.leases.get(id);
      if (lease?.uses_left) store.leases.put({ ...lease, uses_left: lease.uses_left - 1 });
    },

    revokeOrphans(): void {
      const { owners, principals } = config();
      for (const lease of living()) {
        if (!owners.includes(lease.issuer)) revoke(lease, GATEWAY, `${lease.issuer} is no longer an owner`);
        else if (!canSendMessages(principals.get(lease.grantee)?.role))
          revoke(lease, GATEWAY, `${lease.grantee} was removed`);
      }
    },

    backdate(by: Seconds): void {
      for (const lease of store.leases.all()) {
        store.leases.put({ ...lease, granted_at: lease.granted_at - by, expires_at: lease.expires_at - by });
      }
    },

    deleteOlderThan(time: Instant): void {
      const old = store.leases.all().filter(({ revoked_at, expires_at }) => (revoked_at ?? expires_at) < time);
      for (const { id } of old) store.leases.delete(id);
    },
  };
}
