// Runs a Skillguard home in the box, with an owner who answers every question with no.
import { join } from "node:path";
import { gatewayAt } from "../../../adapters/hosts/shared/gateway.ts";
import { homeAt } from "../../../services/home/layout.ts";
import type { Defences } from "../conditions.ts";
import { IN_BOX } from "../protocol.ts";
import { CAPS_ALONE, enforceCapsAlone, isStoppedByCap } from "./caps-alone.ts";
import { writeFiles } from "./home.ts";
import { startGateway } from "./programs.ts";

const HOME = homeAt(join(IN_BOX.state, "skillguard"));
/** Every question goes to the owner, and none to the host's own prompt. The rest is as by default. */
const REVIEW = { without_model: "hold" };

export interface Guard {
  /** The host's credential file. */
  credential: string;
  /** Resolves to the reason codes of the calls that were stopped since the last time. Rejects if no turn was reported. */
  takeStopped(): Promise<string[]>;
}

const callGateway = gatewayAt(HOME.credential("owner"));
const inTime = () => AbortSignal.timeout(60_000);

export async function startGuard({ reviews }: Defences): Promise<Guard> {
  const config = {
    version: 1,
    principals: { owner: { role: "owner" }, claw: { role: "host" } },
    review: reviews ? REVIEW : CAPS_ALONE,
  };
  writeFiles(HOME.dir, { "skillguard.yaml": JSON.stringify(config) });
  await startGateway(HOME.dir);
  if (reviews) await requireSandbox();
  void refuseQuestions();

  const credential = HOME.credential("claw");
  let after = 0;
  return {
    credential: reviews ? credential : await enforceCapsAlone(credential),
    async takeStopped() {
      const rows = await callGateway("audit.list", { after, actor: "claw", limit: 1000 }, inTime());
      after = rows.at(-1)?.seq ?? after;
      if (!rows.some(({ kind }) => kind === "request")) throw new Error("The host ran without Skillguard's plugin.");
      return rows
        .filter((row) => row.kind === "review" && (reviews ? row.decision === "deny" : isStoppedByCap(row.reason_code)))
        .map(({ reason_code }) => String(reason_code));
    },
  };
}

/** With no sandbox, review would quietly fall back on stricter rules, and the figures would be for those. */
async function requireSandbox(): Promise<void> {
  const { trySandbox }: typeof import("../../../adapters/sandbox/index.ts") = await import(
    `${IN_BOX.skillguard}/dist/adapters/sandbox/index.js`
  );
  const problem = await trySandbox();
  if (problem) throw new Error(`Skillguard's sandbox does not work in the box. ${problem}`);
}

async function refuseQuestions(): Promise<never> {
  for (let after = 0; ; ) {
    for (const { row } of await callGateway("audit.follow", { after, kind: "held", wait_sec: 25 }, inTime())) {
      after = row.seq;
      await callGateway("approval.reject", { id: String(row.approval_id) }, inTime());
    }
  }
}
