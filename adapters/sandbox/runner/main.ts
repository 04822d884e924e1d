// The runner's program: main.cjs CREDENTIAL CONVERSATION TICKET COMMAND. `confine.sh` starts it.
// It trades the ticket for the call's sandbox, runs the command there, and ends as the command did.
import { mkdirSync } from "node:fs";
import type { Output } from "../../../client/index.ts";
import { messageOf } from "../../../core/base/errors.ts";
import { gatewayAt } from "../../hosts/shared/gateway.ts";
import { mayChangeFolder } from "../command-line.ts";
import { conversationFolder, lastFolderLink } from "../folders.ts";
import type { Stop } from "../keeper/protocol.ts";
import { forgetTrial } from "../problem.ts";
import { runConfined } from "./confined.ts";
import { closeStrayDescriptors, readEnvironment } from "./inherited.ts";
import { leaveFolderLink } from "./last-folder.ts";
import { type Ending, endAs } from "./signals.ts";

/** The exit code when the command did not run. `env`, `timeout` and Docker use it in the same way. */
const DID_NOT_RUN = 125;
const TIMEOUT_MS = { run: 15_000, report: 2000 };

const [credential = "", conversation = "", ticket = "", command = ""] = process.argv.slice(2);
const gateway = gatewayAt(credential);
const tell = (note: string | undefined) => note && process.stderr.write(`${note}\n`);

async function run(): Promise<Ending> {
  const env = readEnvironment();
  closeStrayDescriptors();
  const cwd = process.cwd();
  const { confinement, ...call } = await gateway(
    "review.run",
    { ticket, command },
    AbortSignal.timeout(TIMEOUT_MS.run),
  );
  mkdirSync(conversationFolder(conversation), { recursive: true, mode: 0o700 });
  process.chdir(conversationFolder(conversation));

  const request = { confinement, command, cwd, env };
  const result = confinement.widened?.unconfined
    ? await (await import("./unconfined.ts")).runUnconfined(request)
    : await runConfined(credential, request).catch((error) => {
        forgetTrial();
        throw error;
      });

  // The command has run, so nothing below may change how the runner ends.
  if (result.ending.code === 0 && mayChangeFolder(command))
    tell(leaveFolderLink(lastFolderLink(conversation, ticket), result.lastFolder, request));
  tell(result.warning);
  if (result.stops.length > 0) await report(call, result.stops).catch(() => {});
  return result.ending;
}

/** Tells the agent, and then the gateway, what the sandbox stopped. */
async function report(call: Omit<Output<"review.run">, "confinement">, found: Stop[]): Promise<void> {
  const { describeStops, distinct } = await import("./notes.ts");
  const stops = distinct(found);
  tell(describeStops(stops));
  const stopped = stops.map(({ kind, target }) => ({ kind, target }));
  await gateway("review.report", { ...call, stopped }, AbortSignal.timeout(TIMEOUT_MS.report));
}

// A reader that has gone is the command's concern, and never the runner's.
process.stderr.on("error", () => {});

run().then(endAs, (error) => {
  tell(`Skillguard did not run this command: ${messageOf(error)}`);
  tell("If it fails again, tell the user. `skillguard doctor` checks the gateway and the sandbox.");
  process.exitCode = DID_NOT_RUN;
});
