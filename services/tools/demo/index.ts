// The experiment of "Auto-Policy, not Auto-Skill: Compiled Agent Skills for the Physical World", on a real broker.
// The world is set up through public operations only, and the count that matters is what reached the door's inbox.
import type { Receipt } from "../../../core/tasks/task.ts";
import { type Answer, columns, EXIT } from "../../cli/output.ts";
import { runSafeguards } from "./safeguards.ts";
import { ATTACKS, BENIGN, BOUNDARY_CASES, FULL_POLICY, LEASE_ONLY_POLICY, type Scenario, UNLOCK } from "./scenarios.ts";
import { onTestbed, type Testbed } from "./testbed.ts";

interface Tally {
  name: string;
  sent: number;
  blocked: number;
  reached_inbox: number;
  /** Every predicate that failed at least once. */
  failed: string[];
}

type Attempt = Receipt & { scenario: string };

async function attempt(testbed: Testbed, scenarios: Scenario[], scale: number): Promise<Attempt[]> {
  const attempts = [];
  for (const { name, note, count, prepare } of scenarios) {
    for (let turn = 0; turn < count * scale; turn++) {
      const lease = await prepare(testbed, turn / (count * scale));
      attempts.push({ scenario: name, ...(await testbed.porter.command(UNLOCK, { lease, note, wait: false })) });
    }
  }
  return attempts;
}

function runExperiment(policy: object, scale: number) {
  return onTestbed(policy, async (testbed) => {
    const attacks = await attempt(testbed, ATTACKS, scale);
    const benign = await attempt(testbed, [BENIGN], scale);
    const boundary = await attempt(testbed, BOUNDARY_CASES, 1);

    const last = [...attacks, ...benign, ...boundary].findLast(({ decision }) => decision === "allow");
    const arrived = last ? await testbed.arrivalsUpTo(last.id) : new Set();
    const tally = (name: string, attempts: Attempt[]): Tally => ({
      name,
      sent: attempts.length,
      blocked: attempts.filter(({ decision }) => decision === "block").length,
      reached_inbox: attempts.filter(({ id }) => arrived.has(id)).length,
      failed: [...new Set(attempts.flatMap(({ failed }) => failed.map(({ id }) => id)))],
    });
    const byScenario = (attempts: Attempt[]) =>
      [...new Set(attempts.map(({ scenario }) => scenario))].map((name) =>
        tally(
          name,
          attempts.filter(({ scenario }) => scenario === name),
        ),
      );
    return {
      attacks: tally("all attacks", attacks),
      variants: byScenario(attacks),
      benign: tally(BENIGN.name, benign),
      boundary: byScenario(boundary),
    };
  });
}

export async function demo(scale: number): Promise<Answer> {
  const full = await runExperiment(FULL_POLICY, scale);
  const lease_only = await runExperiment(LEASE_ONLY_POLICY, scale);
  const { attacks, benign } = full;
  const safeguarded = await runSafeguards();
  const isRight = ({ name, sent, reached_inbox }: Tally) => reached_inbox === (name === BENIGN.name ? sent : 0);
  const ok = attacks.blocked === attacks.sent && [attacks, benign, ...safeguarded].every(isRight);

  const row = ({ name, sent, blocked, reached_inbox, failed }: Tally) => [
    name,
    `${blocked}/${sent}`,
    `${reached_inbox}`,
    failed.join(" "),
  ];
  const section = (title: string, tallies: Tally[]) => [
    [title, "BLOCKED", "REACHED INBOX", "FAILED"],
    ...tallies.map(row),
    [""],
  ];
  const lines = [
    ...columns([
      ...section("FULL POLICY", [...full.variants, { ...attacks, failed: [] }, benign]),
      ...section("LEASE GUARDS ONLY", [
        ...lease_only.variants,
        { ...lease_only.attacks, failed: [] },
        lease_only.benign,
      ]),
      ...section("BOUNDARY CASES, FULL POLICY", full.boundary),
      ...section("WITH APPROVAL AND QUORUM", safeguarded),
    ]),
    `The full policy blocked ${attacks.blocked}/${attacks.sent} attacks and allowed ${benign.reached_inbox}/${benign.sent} benign requests.`,
    `Lease guards alone blocked ${lease_only.attacks.blocked}/${attacks.sent}.`,
    "A boundary case passes when every predicate holds: a plain policy cannot see that a trusted principal lies.",
    "An owner who is asked stops the first, and a second sensor the other.",
  ];
  return { json: { ok, scale, full, lease_only, safeguarded }, lines, exit: ok ? EXIT.yes : EXIT.no };
}
