// Suspensions. A suspension is a freeze for one agent.
import { suspensionFailures } from "../../../core/authorization/suspension.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import type { Config } from "../../../core/config/resolve.ts";
import type { Store } from "../../../core/ports/store.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Outcomes } from "../devices/outcomes.ts";
import type { GatewayContext } from "../runtime/context.ts";

export function suspensionHandlers(
  { store, journal, clock, config }: GatewayContext,
  outcomes: Pick<Outcomes, "close">,
): Handlers<"suspend" | "resume"> {
  /** Refuses the queued and held commands that an agent is behind, so that resuming the agent does not let them run. */
  function refuseWaitingCommands(agent: string): void {
    const world = { owners: config().owners, isSuspended: (id: string) => id === agent };
    journal.writeUrgently("lazy", () => {
      for (const task of store.tasks.dueBy(Infinity)) {
        // A command that has been claimed is left to end by itself.
        const [failure] = task.state === "working" ? [] : suspensionFailures(task.command, world);
        if (failure) outcomes.close(task, { outcome: "refused", failed: [failure], reason: failure.reason });
      }
    });
  }

  return {
    suspend({ id, reason }, owner) {
      checkIsAgent(id, config());
      journal.writeUrgently("synced", () => {
        store.suspensions.put(id, { by: owner.id, at: clock.now() });
        journal.record({ kind: "suspended", actor: owner.id, principal: id, reason });
        // After the commit, so that no fault in ending a command can undo the suspension.
        journal.afterCommit(() => refuseWaitingCommands(id));
      });
      return { id, suspended: true };
    },

    resume({ id }, owner) {
      checkIsAgent(id, config());
      if (!store.suspensions.get(id)) return { id, suspended: false, unchanged: true };
      journal.write("synced", () => {
        store.suspensions.delete(id);
        journal.record({ kind: "resumed", actor: owner.id, principal: id });
      });
      return { id, suspended: false };
    },
  };
}

/** The suspended agents that a caller may know of, if there are any. */
export function suspendedAgents(store: Pick<Store, "suspensions">, { id, role }: Caller): string[] | undefined {
  const agents = [...store.suspensions.all().keys()];
  const known = role === "owner" || role === "viewer" ? agents : agents.filter((agent) => agent === id);
  return known.length > 0 ? known : undefined;
}

function checkIsAgent(id: string, { principals }: Config): void {
  const role = principals.get(id)?.role;
  if (role === "agent") return;
  const agents = [...principals.keys()].filter((other) => principals.get(other)?.role === "agent");
  const message = role
    ? `only an agent can be suspended, and ${id} has the role ${role}. To cut it off: skillguard credential revoke ${id}`
    : unknownNameMessage("agent", id, agents);
  throw new SkillguardError("not_found", message);
}
