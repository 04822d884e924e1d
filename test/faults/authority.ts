import { ACTIONS, AGENTS } from "./test-home.ts";
import { insist } from "./waiting.ts";

const TEN_YEARS = 3650 * 86_400;

/**
 * The owner, who takes authority away and gives it back. Each `withdrawal` that was answered is noted, and is in force
 * until the owner first asks for its end.
 */
export async function startAuthority(owner) {
  const withdrawals = [];
  const inForce = new Set();
  const grant = (grantee) => insist(owner, "lease.grant", { grantee, scope: ACTIONS, duration_sec: TEN_YEARS });
  // A grant that went unanswered may have been made all the same, so an agent can hold several.
  const leasesOf = async (agents) =>
    (await insist(owner, "lease.list")).filter(({ grantee }) => agents.includes(grantee));

  async function during(withdrawal, meanwhile) {
    withdrawals.push(Object.assign(withdrawal, { answeredAt: Date.now() / 1000 }));
    inForce.add(withdrawal);
    await meanwhile();
    inForce.delete(withdrawal);
  }

  await Promise.all(AGENTS.map(grant));
  return {
    withdrawals,
    against: (agent) => [...inForce].filter(({ agents }) => agents.includes(agent)),

    async revoke(agent, meanwhile) {
      const leases = (await leasesOf([agent])).map(({ id }) => id);
      for (const id of leases) await insist(owner, "lease.revoke", { id });
      await during({ kind: "revoke", agents: [agent], leases }, meanwhile);
      await grant(agent);
    },

    async revokeAll(meanwhile) {
      const leases = (await leasesOf(AGENTS)).map(({ id }) => id);
      const { commit } = await insist(owner, "lease.revoke_all");
      await during({ kind: "revoke_all", agents: AGENTS, leases, commit }, meanwhile);
      await Promise.all(AGENTS.map(grant));
    },

    async freeze(meanwhile) {
      const reason = `drill ${withdrawals.filter(({ kind }) => kind === "freeze").length + 1}`;
      await insist(owner, "freeze", { reason });
      await during({ kind: "freeze", agents: AGENTS, leases: [], reason }, meanwhile);
      await insist(owner, "thaw");
    },
  };
}
