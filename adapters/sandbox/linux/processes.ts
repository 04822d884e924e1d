// Finds processes by their namespaces, from outside them.
import { readdirSync, readlinkSync } from "node:fs";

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

export function signalEach(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended since it was listed.
    }
  }
}
