import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Client, connect } from "../../../client/index.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { runHome } from "../../app/index.ts";
import { createTeardown } from "../../app/teardown.ts";
import { homeAt } from "../../home/layout.ts";
import { startClock } from "../../system/clock.ts";
import { createLog } from "../../system/log.ts";

/** The adapter is remote, so nothing moves. The demo holds its credential, and reads what reaches the door's inbox. */
const CONFIG = `
version: 1
http: { listen: "127.0.0.1:0" }
mesh: { listen: "127.0.0.1:0" }
limits: { requests_per_sec: 100000 }
principals:
  owner: { role: owner }
  porter: { role: agent }
  butler: { role: agent }
  phone: { role: sensor }
  doorbell: { role: sensor }
facts:
  presence: { type: boolean, sources: [phone, doorbell] }
  deny_mode: { type: string, values: [none, vacation, lockdown], initial: none, sources: [owner] }
adapters:
  witness:
    remote: true
    devices:
      front_door: { kind: lock, driver: simulated }
`;

export interface Testbed extends Record<"owner" | "porter" | "phone" | "doorbell", Client> {
  /** Waits for `last` to reach the door's inbox, and returns all the ids there. An inbox keeps order, so no earlier id is late. */
  arrivalsUpTo(last: string): Promise<Set<string>>;
}

/** Runs `experiment` on a real gateway and broker, in a home that is removed afterwards. */
export async function onTestbed<T>(
  policy: object,
  experiment: (testbed: Testbed) => Promise<T>,
  interrupted: Promise<void>,
): Promise<T> {
  const log = createLog("silent", "json");
  const teardown = createTeardown(log);
  const aborted = interrupted.then(() => Promise.reject(new SkillguardError("unavailable", "interrupted")));
  // Until the race below begins, this rejection would otherwise be unhandled.
  aborted.catch(() => {});
  try {
    const home = homeAt(mkdtempSync(join(tmpdir(), "skillguard-demo-")));
    teardown.add(() => rmSync(home.dir, { recursive: true, force: true }));
    writeFileSync(home.config, CONFIG);
    const clock = await startClock();
    teardown.add(clock.stop);
    teardown.add((await runHome(home, clock, log)).stop);

    async function connectAs(id: string): Promise<Client> {
      const client = await connect({ credential: home.credential(id), reconnect: false });
      teardown.add(client.close);
      return client;
    }

    const owner = await connectAs("owner");
    await owner.call("skill.add", {
      name: "paper",
      policy_file: "policy.json",
      policy: JSON.stringify(policy),
      confirm: true,
    });
    const arrivalsUpTo = await watchInbox(await connectAs("witness"));
    const sensors = { phone: await connectAs("phone"), doorbell: await connectAs("doorbell") };
    const testbed = { owner, porter: await connectAs("porter"), ...sensors, arrivalsUpTo };
    return await Promise.race([aborted, experiment(testbed)]);
  } finally {
    await teardown.run();
  }
}

async function watchInbox(witness: Client): Promise<Testbed["arrivalsUpTo"]> {
  const arrived = new Set<string>();
  const events = new EventEmitter();
  await witness.receive(({ id }) => void events.emit("arrival", arrived.add(id)), { inbox: "front_door" });
  return async (last) => {
    while (!arrived.has(last)) await once(events, "arrival", { signal: AbortSignal.timeout(30_000) });
    return arrived;
  };
}
