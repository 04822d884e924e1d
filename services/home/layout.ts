import { homedir } from "node:os";
import { join, resolve } from "node:path";

export type Home = ReturnType<typeof homeAt>;

export function homeAt(given: string | undefined) {
  const dir = resolve(given || process.env.SKILLGUARD_HOME || join(homedir(), ".skillguard"));
  const data = join(dir, "data");
  return {
    dir,
    config: join(dir, "skillguard.yaml"),
    skills: join(dir, "skills"),
    creds: join(dir, "creds"),
    credential: (id: string) => join(dir, "creds", `${id}.json`),
    /** Outside `data`, so that it does not go back in time with that folder. */
    marks: join(dir, "store-marks"),
    data,
    store: join(data, "skillguard.db"),
    lock: join(data, "lock"),
    run: join(data, "run.json"),
    socket: join(data, "socket"),
    mesh: join(data, "mesh"),
  };
}
