// The keeper's side of one call, from the runner's first message to its last.
import type { Socket } from "node:net";
import { messageOf } from "../../../core/base/errors.ts";
import { type Channel, channelOver, type Outcome, type ToKeeper, type ToRunner } from "./protocol.ts";
import type { Sandbox } from "./sandbox.ts";

type Runner = Channel<ToRunner, ToKeeper>;

/** Resolves when the call is over and cleaned up. It never rejects: a failure is sent to the runner. */
export async function serveCall(socket: Socket, opening: Promise<Sandbox>): Promise<void> {
  const runner: Runner = channelOver(socket);
  try {
    const request = await runner.receive();
    if (request?.type === "end-jobs") return await endJobs(runner, await opening);
    if (request?.type !== "prepare") return;
    const sandbox = await opening;
    const { finish, ...prepared } = await sandbox.prepare(request);
    await runner.send({ type: "prepared", ...prepared });
    const outcome = await followCall(runner, sandbox);
    await runner.send({ type: "finished", stops: await finish(outcome) });
  } catch (error) {
    await runner.send({ type: "failed", reason: messageOf(error) });
  } finally {
    runner.close();
  }
}

async function endJobs(runner: Runner, sandbox: Sandbox): Promise<void> {
  const hadJobs = sandbox.hasJobs();
  await sandbox.killJobs();
  await runner.send({ type: "jobs-ended", hadJobs });
}

/** Passes on signals until the command has ended. */
async function followCall(runner: Runner, sandbox: Sandbox): Promise<Outcome> {
  let group: number | undefined;
  for (let message = await runner.receive(); message; message = await runner.receive()) {
    if (message.type === "finish") return message;
    if (message.type === "started") {
      group = message.group;
      sandbox.adopt(group);
    }
    if (message.type === "signal" && group) sandbox.signal(group, message.signal);
  }
  // The runner was killed, which is how a host ends a call that takes too long.
  if (group) await sandbox.kill(group);
  return { failed: true, output: "" };
}
