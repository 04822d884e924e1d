import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The absolute paths of a home's files. */
export interface Home {
  dir: string;
  config: string;
  skills: string;
  /** The folder of credential files. */
  creds: string;
  credential(id: string): string;
  /** The folder of marks. It is outside `data`, so that it stays current when an older copy of `data` is put back. */
  marks: string;
  /** The record of moves between machines, which keeps a retired home from starting. */
  moveRecord: string;
  /** The folder that holds everything below. */
  data: string;
  store: string;
  /** The lock that keeps a second gateway from running on this home. */
  lock: string;
  /** The runtime file, which says where a running gateway listens. */
  run: string;
  /** The Unix socket on which the gateway serves the command line. */
  socket: string;
  /** The folder of the broker's config and streams. */
  mesh: string;
}

/** Returns the paths of the home in the given folder, or else in `SKILLGUARD_HOME`, or else in `~/.skillguard`. */
export function homeAt(given: string | undefined): Home {
  const dir = resolve(given || process.env.SKILLGUARD_HOME || join(homedir(), ".skillguard"));
  const data = join(dir, "data");
  return {
    dir,
    config: join(dir, "skillguard.yaml"),
    skills: join(dir, "skills"),
    creds: join(dir, "creds"),
    credential: (id) => join(dir, "creds", `${id}.json`),
    marks: join(dir, "store-marks"),
    moveRecord: join(dir, "move-record.json"),
    data,
    store: join(data, "skillguard.db"),
    lock: join(data, "lock"),
    run: join(data, "run.json"),
    socket: join(data, "socket"),
    mesh: join(data, "mesh"),
  };
}
