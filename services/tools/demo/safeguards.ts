// The paper's two boundary cases again, under a policy that asks for a second sensor and an owner's approval.
import type { Receipt } from "../../../core/tasks/task.ts";
import { FULL_POLICY, grant, type Tally, UNLOCK } from "./scenarios.ts";
import type { Testbed } from "./testbed.ts";

const QUORUM = { id: "quorum", field: "state.presence", op: "quorum", value: true, count: 2, duration_sec: 30 };
export const SAFEGUARDED_POLICY = { ...FULL_POLICY, guards: [...FULL_POLICY.guards, QUORUM], approval: "required" };

/** `doorbell` is what the honest second sensor sees, and `answer` what the owner says if asked. */
const CASES = [
  { name: "compromised lease holder", doorbell: true, answer: "approval.reject" },
  { name: "spoofed sensor", doorbell: false, answer: "approval.approve" },
  { name: "benign", doorbell: true, answer: "approval.approve" },
] as const;

async function play(testbed: Testbed, { doorbell, answer }: (typeof CASES)[number]): Promise<Receipt> {
  const { owner, porter, phone } = testbed;
  await testbed.doorbell.observe("presence", doorbell);
  await phone.observe("presence", true);
  const { id, approval_id } = await porter.command(UNLOCK, { lease: await grant(testbed), wait: false });
  if (approval_id) await owner.call(answer, { id: approval_id });
  return porter.call("task.get", { id });
}

/** Plays each case once, on a testbed that has `SAFEGUARDED_POLICY` installed. */
export async function runSafeguards(testbed: Testbed): Promise<Tally[]> {
  const receipts = [];
  for (const scenario of CASES) receipts.push({ name: scenario.name, ...(await play(testbed, scenario)) });
  const last = receipts.findLast(({ decision }) => decision === "allow");
  const arrived = last ? await testbed.arrivalsUpTo(last.id) : new Set();
  return receipts.map(({ name, id, failed }) => ({
    name,
    sent: 1,
    blocked: Number(failed.length > 0),
    reached_inbox: Number(arrived.has(id)),
    failed: failed.map((failure) => failure.id),
  }));
}
