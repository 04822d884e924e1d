// Reaches the conversation's keeper, and starts one if there is none. The working folder must be the conversation's.
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { ownEnvironment, ownProgram } from "../folders.ts";
import { connectTo, latestNumber } from "../keeper/address.ts";
import {
  type CallRequest,
  type Channel,
  channelOver,
  type Prepared,
  type ToKeeper,
  type ToRunner,
} from "../keeper/protocol.ts";

export type Keeper = Channel<ToKeeper, ToRunner>;

/** A keeper hangs up without a word if it has lost the race to start, or was just ending. */
const ATTEMPTS = 4;
const LOG = "keeper.log";

/** Has a keeper prepare the call. It rejects with a message for the agent. */
export async function prepareCall(credential: string, request: CallRequest): Promise<Prepared & { keeper: Keeper }> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const keeper: Keeper = channelOver(await reachKeeper(credential, request));
    await keeper.send({ type: "prepare", ...request });
    const answer = await keeper.receive();
    if (answer?.type === "prepared") return { ...answer, keeper };
    keeper.close();
    if (answer?.type === "failed") throw new Error(answer.reason);
  }
  throw new Error(`the sandbox's keeper ends as soon as it starts. Its errors are in ${resolve(LOG)}`);
}

/** Has the conversation's keeper, if there is one, kill its calls and jobs. It resolves to whether there were any. */
export async function endJobs(): Promise<boolean> {
  const socket = await connectTo(latestNumber());
  if (!socket) return false;
  const keeper: Keeper = channelOver(socket);
  await keeper.send({ type: "end-jobs" });
  const answer = await keeper.receive();
  keeper.close();
  return answer?.type === "jobs-ended" && answer.hadJobs;
}

async function reachKeeper(credential: string, { confinement }: CallRequest): Promise<Duplex> {
  if (confinement.widened) return startKeeper(credential, confinement.workspace);
  const latest = latestNumber();
  return (await connectTo(latest)) ?? startKeeper(credential, confinement.workspace, String(latest + 1));
}

function startKeeper(...args: string[]): Duplex {
  const log = openSync(LOG, "a", 0o600);
  // The shell ends at once and orphans the keeper. A host that kills this call's tree of processes then spares it.
  const shell = spawn("/bin/sh", ["-c", '"$@" &', "sh", process.execPath, ownProgram("keeper/main.js"), ...args], {
    env: ownEnvironment(),
    detached: true,
    stdio: ["ignore", "ignore", log, "pipe"],
  });
  closeSync(log);
  return shell.stdio[3] as Duplex;
}
