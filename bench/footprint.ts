// Memory and disk, of the gateway and its broker together, as Linux counts them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { compared, type Figure, flood, repeat, under } from "./measure.ts";
import { admitPorter, connectAs, makeHome, unlockEnvelope, up, withoutAdapter } from "./rig.ts";

const DECISIONS = Number(process.env.DECISIONS ?? 1_000_000);

/** The sum of one field over a process and its children. */
function total(pid: number | undefined, file: string, field: string): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  const valueFor = (id: unknown) =>
    Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${id}/${file}`, "utf8"))?.[1]);
  return [pid, ...children].reduce<number>((sum, id) => sum + valueFor(id), 0);
}

const megabytes = (pid?: number) => (total(pid, "status", "VmRSS") * 1024) / 1e6;
const written = (pid?: number) => total(pid, "io", "write_bytes");

export async function idling(dir: string): Promise<Figure[]> {
  const { pid } = await up(makeHome(dir));
  await sleep(10_000);
  const before = written(pid);
  await sleep(30_000);
  const idleWrites = written(pid) - before;

  const home = makeHome(dir, withoutAdapter);
  const busy = await up(home);
  const { send } = await admitPorter(home);
  async function bytesForEach(count: number, pause: number): Promise<number> {
    await sleep(3000);
    const start = written(busy.pid);
    await repeat(count, () => send().then(() => (pause ? sleep(pause) : undefined)));
    await sleep(3000);
    return (written(busy.pid) - start) / count / 1000;
  }

  return [
    under("idle memory", megabytes(pid), "MB", 130),
    { measure: "disk writes in 30 idle seconds", value: idleWrites, unit: "B", target: "none", met: idleWrites === 0 },
    { measure: "disk writes for a lone decision", value: await bytesForEach(5, 3000), unit: "kB" },
    { measure: "disk writes for each of a run of decisions", value: await bytesForEach(5000, 0), unit: "kB" },
  ];
}

/**
 * Measures whether memory grows over many decisions. Every other decision is a block. The rest go to an inbox, which a
 * reader empties as fast as it can, and to an outbox of the usual size.
 */
export async function endurance(dir: string): Promise<Figure[]> {
  const home = makeHome(dir, (config) => {
    withoutAdapter(config);
    Object.assign(config, { limits: { requests_per_sec: 1e9, records_per_day: 1e12 }, audit: {} });
  });
  const { pid } = await up(home);
  const { porter, owner } = await admitPorter(home);
  await (await connectAs(home, "house")).receive(() => {}, { inbox: "front_door" });
  let turn = 0;
  const block = async () =>
    assert.equal((await owner.call("send", { ...unlockEnvelope(), sender_id: "owner" })).decision, "block");
  /** The reader may fall behind, and nothing else may fail. */
  const allow = async () =>
    assert((await porter.call("send", unlockEnvelope())).failed.every(({ id }) => id === "inbox"));
  const decide = () => (turn++ % 2 ? allow() : block());

  await flood(DECISIONS / 4, decide);
  const early = megabytes(pid);
  await flood((3 * DECISIONS) / 4, decide);
  return [
    compared(
      `memory after ${DECISIONS} decisions`,
      "MB",
      megabytes(pid),
      { name: "after a quarter of them", value: early },
      { most: 1.1 },
    ),
  ];
}
