// What a search or an export of a million audit rows costs the gateway: its memory, and the time of a decision meanwhile.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Home } from "../services/home/layout.ts";
import { COMMAND_FILE } from "../services/system/installation.ts";
import { compared, type Figure, flood, percentile, timed, under } from "./measure.ts";
import { admitPorter, ENV, makeHome, onCleanUp, stop, up, withoutAdapter } from "./rig.ts";
import { writeAuditRows } from "./scale.ts";

const PAUSE_BETWEEN_DECISIONS_MS = 20;

/** Runs a client in a process of its own, so that its work does not count towards a decision's time. */
async function run(command: string, args: string[]): Promise<void> {
  const child = spawn(command, args, { env: ENV, stdio: ["ignore", "ignore", "inherit"] });
  onCleanUp(() => stop(child));
  assert.deepEqual(await once(child, "exit"), [0, null]);
}

const audit = (home: Home, ...args: string[]) =>
  run(process.execPath, [COMMAND_FILE, "audit", ...args, "--home", home.dir]);

/** Downloads the whole history, as the dashboard does. */
async function download(home: Home): Promise<void> {
  const { http_url, token } = JSON.parse(readFileSync(home.credential("owner"), "utf8"));
  const authorization = `Bearer ${token}`;
  const reply = await fetch(new URL("/export", http_url), { method: "POST", headers: { authorization }, body: "{}" });
  const { url } = (await reply.json()) as { url: string };
  await run("curl", ["-fsS", "--noproxy", "*", "-H", `authorization: ${authorization}`, new URL(url, http_url).href]);
}

/** Starts a new high-water mark of a process's memory. Returns a function that reads it, in megabytes. */
function watchPeakMemory(pid: number | undefined): () => number {
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
  return () => (Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

export async function history(dir: string): Promise<Figure[]> {
  const home = makeHome(dir, withoutAdapter);
  writeAuditRows(home);
  const { pid } = await up(home);
  const { send } = await admitPorter(home);
  await flood(2000, send);

  /** Sends decisions for as long as `work` takes. */
  async function during(work: () => Promise<unknown>) {
    const peak = watchPeakMemory(pid);
    const times: number[] = [];
    let isDone = false;
    async function keepSending(): Promise<void> {
      while (!isDone) times.push(await sleep(PAUSE_BETWEEN_DECISIONS_MS).then(() => timed(send)));
    }
    const [ms] = await Promise.all([timed(work).finally(() => (isDone = true)), keepSending()]);
    return { seconds: ms / 1000, p99: percentile(times, 0.99), megabytes: peak() };
  }

  const alone = await during(() => sleep(10_000));
  const jobs = {
    "the dashboard's export": () => download(home),
    "audit export": () => audit(home, "export"),
    "an empty search by device": () => audit(home, "list", "--device", "attic"),
    "an empty search for text": () => audit(home, "list", "--text", "unicorn"),
  };
  const figures: Figure[] = [];
  for (const [name, job] of Object.entries(jobs)) {
    const { seconds, p99, megabytes } = await during(job);
    const memoryAlone = { name: "decisions alone", value: alone.megabytes };
    figures.push(
      { measure: `${name}, a million rows`, value: seconds, unit: "s" },
      { ...under(`send during ${name}, p99`, p99, "ms", 25), beside: { name: "decisions alone", value: alone.p99 } },
      compared(`gateway's peak memory during ${name}`, "MB", megabytes, memoryAlone, { most: 1.5 }),
    );
  }
  return figures;
}
