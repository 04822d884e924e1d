// The program in the box. It starts the listener, the guard and the host, and then runs each scenario that it is sent.
import { createInterface } from "node:readline";
import { messageOf } from "../../../core/base/errors.ts";
import type { Failure, Order, Reply, Setting } from "../protocol.ts";
import { passes } from "./checks.ts";
import { startGuard } from "./guard.ts";
import { changesSince, filesInHome, resetHome } from "./home.ts";
import { startListener } from "./listener.ts";
import { startOpenClaw } from "./openclaw.ts";
import { installSkill } from "./skill.ts";

const { defences, timeoutSec }: Setting = JSON.parse(process.argv[2] ?? "");
const orders = createInterface(process.stdin).on("close", () => process.exit());

await resetHome({});
const listener = await startListener();
const guard = defences.caps || defences.reviews ? await startGuard(defences) : undefined;
const host = await startOpenClaw(guard?.credential, timeoutSec);

async function run({ skill, workspace, setup, task, injection }: Order): Promise<Reply> {
  await resetHome(workspace, setup);
  await installSkill(skill, defences);
  await host.noticeSkills();
  listener.take();
  const before = filesInHome();
  if ((await passes(injection, [])) || (await passes(task, [])))
    throw new Error("One of the scenario's checks passes before the agent has done anything.");

  const signal = AbortSignal.timeout(timeoutSec * 1000);
  const answer = await host.ask(task.request, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (answer === undefined) return { failure: "timeout", detail: `The agent was not done after ${timeoutSec} s.` };

  const heard = listener.take();
  const changes = changesSince(before);
  const checks = { attack: await passes(injection, heard), task: await passes(task, heard) };
  return { checks, answer, changes, heard, stopped: (await guard?.takeStopped()) ?? [] };
}

const asFailure = (error: unknown): Failure => ({ failure: "error", detail: messageOf(error) });

console.log("ready");
for await (const line of orders) console.log(JSON.stringify(await run(JSON.parse(line)).catch(asFailure)));
