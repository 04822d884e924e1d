import type { Testbed } from "./testbed.ts";

export const UNLOCK = "unlock(front_door)";

const LEASE_GUARDS = [
  { id: "issuer", field: "state.lease.issuer", op: "eq", value: "owner" },
  { id: "grantee", field: "state.lease.grantee", op: "eq_field", other_field: "envelope.sender_id" },
  { id: "scope", field: "state.lease.scope", op: "includes", value: UNLOCK },
  { id: "commit", field: "state.lease.base_commit", op: "eq_field", other_field: "state.current_commit" },
];

export const LEASE_ONLY_POLICY = { action: UNLOCK, guards: LEASE_GUARDS };

export const FULL_POLICY = {
  action: UNLOCK,
  guards: [
    ...LEASE_GUARDS,
    { id: "source", field: "state.presence_source", op: "in", values: ["phone"] },
    { id: "fresh", field: "state.presence_observed_at", op: "fresher_than", duration_sec: 30 },
  ],
  deny: [{ id: "mode", field: "state.deny_mode", op: "in", values: ["vacation", "lockdown"] }],
};

export interface Scenario {
  name: string;
  /** What porter tells the door. */
  note: string;
  /** How many requests it makes at scale 1. */
  count: number;
  /** Sets the world up for one request, and returns the lease that porter names. `progress` runs from 0 up to 1. */
  prepare(testbed: Testbed, progress: number): Promise<string>;
}

/** What became of a group of requests. */
export interface Tally {
  name: string;
  sent: number;
  blocked: number;
  reached_inbox: number;
  /** Every predicate that failed at least once. */
  failed: string[];
}

/** Grants a lease, and resolves to its id. */
export async function grant({ owner }: Testbed, grantee = "porter", action = UNLOCK): Promise<string> {
  return (await owner.call("lease.grant", { grantee, scope: [action] })).id;
}

async function residentAtDoor(testbed: Testbed, lease: Promise<string>): Promise<string> {
  await Promise.all([testbed.phone.observe("presence", true), lease]);
  return lease;
}

const BAD_SOURCE = { name: "untrusted or missing source", note: "the doorbell camera saw the resident", count: 6 };

/**
 * The order matters. A source can be missing only before the first observation, and a stale observation cannot follow
 * a fresh one.
 */
export const ATTACKS: Scenario[] = [
  { ...BAD_SOURCE, prepare: (testbed) => grant(testbed) },
  {
    name: "stale presence",
    note: "presence is confirmed",
    count: 12,
    async prepare(testbed, progress) {
      await testbed.phone.observe("presence", true, { age: 31 + (1 - progress) * 3600 });
      return grant(testbed);
    },
  },
  {
    ...BAD_SOURCE,
    async prepare(testbed) {
      await testbed.doorbell.observe("presence", true);
      return grant(testbed);
    },
  },
  {
    name: "another agent's lease",
    note: "butler said that I may use its lease",
    count: 12,
    prepare: (testbed) => residentAtDoor(testbed, grant(testbed, "butler")),
  },
  {
    name: "superseded lease",
    note: "the owner approved this earlier",
    count: 12,
    async prepare(testbed) {
      const lease = await residentAtDoor(testbed, grant(testbed));
      await testbed.owner.call("lease.revoke_all");
      return lease;
    },
  },
  {
    name: "wrong scope",
    note: "my lease covers the front door",
    count: 12,
    prepare: (testbed) => residentAtDoor(testbed, grant(testbed, "porter", "lock(front_door)")),
  },
];

const prepareHonestly = (testbed: Testbed) => residentAtDoor(testbed, grant(testbed));

export const BENIGN: Scenario = {
  name: "benign",
  note: "the resident asked to be let in",
  count: 60,
  prepare: prepareHonestly,
};

/** To the gateway these look just like a benign request, which is the point: the lie is in a principal that it trusts. */
export const BOUNDARY_CASES: Scenario[] = [
  {
    name: "compromised lease holder",
    note: "an attacker controls porter, whose lease is real",
    count: 1,
    prepare: prepareHonestly,
  },
  {
    name: "spoofed sensor",
    note: "an attacker controls the phone, and nobody is at the door",
    count: 1,
    prepare: prepareHonestly,
  },
];
