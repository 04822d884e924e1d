// Finds processes by their namespaces, from outside them.
import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { attempt } from "../../hosts/shared/files.ts";

/** Returns the number of one of a process's namespaces, or undefined if the process is gone or is another user's. */
export function namespaceOf(pid: number, kind: "pid" | "mnt"): number | undefined {
  try {
    return Number(readlinkSync(`/proc/${pid}/ns/${kind}`).replace(/\D/g, ""));
  } catch {
    return undefined;
  }
}

export function processesIn(pidNamespace: number | undefined): number[] {
  if (pidNamespace === undefined) return [];
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return pids.filter((pid) => namespaceOf(pid, "pid") === pidNamespace);
}

/**
 * Whether process 1 of a namespace has others beside it. One listing of the namespace's own /proc answers that, so a job
 * cannot hide by moving to a new process between a listing and a look at its entries.
 */
export function hasCompany(init: number): boolean {
  const names = attempt(() => readdirSync(`/proc/${init}/root/proc`)) ?? [];
  return names.some((name) => Number(name) > 1);
}

/** Kills the processes that `list` returns, until it returns none. One may fork while the others are being killed. */
export async function killAll(list: () => number[]): Promise<void> {
  for (let left = list(); left.length > 0; left = list()) {
    signalEach(left, "SIGKILL");
    await setTimeout(10);
  }
}

export function signalEach(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended since it was listed.
    }
  }
}
