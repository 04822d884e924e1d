// Confinement on macOS, with Seatbelt. It has no namespaces: the calls share the machine's loopback ports, and a call's
// processes are its process group.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { lstatSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { attempt } from "../../hosts/shared/files.ts";
import type { Enclosure } from "../platform.ts";
import { systemProgram } from "../programs.ts";
import { copyingProfile, launchOnMacOs, SANDBOX_EXEC } from "./profile.ts";

export async function openSeatbelt(): Promise<Enclosure> {
  const filter = createServer();
  await once(filter.listen(0, "127.0.0.1"), "listening");
  const filterPort = (filter.address() as AddressInfo).port;
  const groups = new Set<number>();
  const signal = (group: number, name: NodeJS.Signals | 0) => attempt(() => process.kill(-group, name));

  /** An id is forgotten once its group has ended, because the system may give it to another. */
  function livingGroups(): number[] {
    for (const group of groups) if (!signal(group, 0)) groups.delete(group);
    return [...groups];
  }
  setInterval(livingGroups, 1000).unref();

  async function killJobs(): Promise<void> {
    for (const group of livingGroups()) signal(group, "SIGKILL");
  }

  return {
    filterPort,
    ended: new Promise(() => {}),
    async listen(port): Promise<Server> {
      if (port !== filterPort) throw new Error(`port ${port} is the machine's own`);
      return filter;
    },
    launchCall: (files, inside) => launchOnMacOs(files.paths, inside, filterPort),
    async copy(names, from, to) {
      const sources = names.map((name) => join(from, name)).filter((path) => attempt(() => lstatSync(path)));
      if (sources.length === 0) return;
      const copy = ["-p", copyingProfile(from, to), systemProgram("cp"), "-RPp", ...sources, to];
      // A file that cannot be copied is simply missing for the call, which then says so itself.
      await promisify(execFile)(SANDBOX_EXEC, copy).catch(() => {});
    },
    adopt: (group) => void groups.add(group),
    signal,
    kill: async (group) => void signal(group, "SIGKILL"),
    hasJobs: () => livingGroups().length > 0,
    killJobs,
    async close() {
      await killJobs();
      filter.close();
    },
  };
}
