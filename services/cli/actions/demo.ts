import { runDemo } from "../../tools/demo/index.ts";
import type { Tally } from "../../tools/demo/scenarios.ts";
import { interruption } from "../interruption.ts";
import { type Answer, columns, EXIT } from "../output.ts";

export async function demo(scale: number): Promise<Answer> {
  const report = await runDemo(scale, interruption());
  const { full, lease_only, safeguarded } = report;
  const { attacks, benign } = full;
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
  return { json: report, lines, exit: report.ok ? EXIT.yes : EXIT.no };
}

function section(title: string, tallies: Tally[]): string[][] {
  const rows = tallies.map(({ name, sent, blocked, reached_inbox, failed }) => [
    name,
    `${blocked}/${sent}`,
    `${reached_inbox}`,
    failed.join(" "),
  ]);
  return [[title, "BLOCKED", "REACHED INBOX", "FAILED"], ...rows, [""]];
}
