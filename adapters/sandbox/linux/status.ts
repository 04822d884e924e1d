// Reads what bubblewrap writes to its --json-status-fd: one line when the sandbox's first process exists.
import type { Readable } from "node:stream";

export interface FirstProcess {
  /** Its id, in the process namespace in which bubblewrap was started. */
  pid: number;
  mountNamespace: number;
}

/** Resolves to undefined if bubblewrap ends before it has made a process. */
export function firstProcess(status: Readable): Promise<FirstProcess | undefined> {
  return new Promise((resolve) => {
    let seen = "";
    status.setEncoding("utf8").on("data", (more) => {
      seen += more;
      if (!seen.includes("\n")) return;
      const first = JSON.parse(seen.slice(0, seen.indexOf("\n")));
      resolve({ pid: first["child-pid"], mountNamespace: first["mnt-namespace"] });
    });
    status.on("error", () => {}).on("close", () => resolve(undefined));
  });
}
