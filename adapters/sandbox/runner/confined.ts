// Runs a command in the sandbox that its keeper has prepared.
import type { CallRequest, Outcome } from "../keeper/protocol.ts";
import { startConfined } from "../start.ts";
import { hintFor } from "./hints.ts";
import { terminalPath } from "./inherited.ts";
import { type Keeper, prepareCall } from "./keeper-link.ts";
import { relayOutput } from "./output.ts";
import { lineTo, type Result, shellRunning, withTrustedPath } from "./shell.ts";
import { awaitEnd } from "./signals.ts";

/** It rejects only if the command has not started. */
export async function runConfined(credential: string, request: CallRequest): Promise<Result> {
  const { confinement } = request;
  const env = confinement.widened?.git_remotes.length ? withTrustedPath(request.env, confinement) : request.env;
  const { keeper, launch, pipes } = await prepareCall(credential, { ...request, env, terminal: terminalPath() });
  const output = relayOutput(pipes);
  let printed: string | undefined;
  try {
    const { child, group } = startConfined(launch, shellRunning(request), [0, ...output.descriptors, "pipe"]);
    const shell = lineTo(child);
    // The command starts only when the keeper knows its processes. Killing the runner then always ends it.
    const known = group.then((found) => (found ? keeper.send({ type: "started", group: found }) : undefined));
    const ended = awaitEnd(child, (signal) => known.then(() => keeper.send({ type: "signal", signal })));
    void known.then(shell.letStart);

    const ending = await ended;
    // Something has killed the programs around the command, which must not run on unwatched.
    if (child.signalCode) await keeper.send({ type: "signal", signal: "SIGKILL" });
    const { hasStarted, lastFolder } = shell.close();
    printed = output.finish();
    const findings = await finishCall(keeper, { failed: ending.code !== 0, output: printed });
    if (!hasStarted && !ending.signal) throw new Error("its sandbox did not start, for the reason above.");
    return { ending, lastFolder, warning: hintFor(printed, ending.code !== 0), ...findings };
  } finally {
    if (printed === undefined) output.finish();
    keeper.close();
  }
}

async function finishCall(keeper: Keeper, outcome: Outcome): Promise<Pick<Result, "stops" | "warning">> {
  await keeper.send({ type: "finish", ...outcome });
  const answer = await keeper.receive();
  if (answer?.type === "finished") return { stops: answer.stops };
  const warning =
    answer?.type === "failed"
      ? `Skillguard could not clean up after this call: ${answer.reason}. Tell the user.`
      : "Skillguard's sandbox ended during this call, with its background jobs. The next call starts a new one.";
  return { stops: [], warning };
}
