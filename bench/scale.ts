// A home with 1,000 policies, 10,000 leases, 200 agents and a million audit rows, beside the example home.
import type { Input } from "../client/index.ts";
import type { Home } from "../services/home/layout.ts";
import { openStore } from "../services/store/index.ts";
import { FULL_POLICY, UNLOCK } from "../services/tools/demo/scenarios.ts";
import { compared, type Figure, flood, interleave, median, percentile, repeat, timed, under } from "./measure.ts";
import { admitPorter, makeHome, up, withoutAdapter } from "./rig.ts";

const AGENTS = ["porter", ...Array.from({ length: 199 }, (_, at) => `agent${at}`)];
const RELAYS = Array.from({ length: 334 }, (_, at) => `relay${at}`);
const ACTIONS = RELAYS.flatMap((id) => ["on", "off", "pulse"].map((verb) => `${verb}(${id})`)).slice(0, 1000);
const pick = (list: string[], at: number) => list[at % list.length] ?? "";

type Filter = Partial<Input<"audit.list">>;

const PAGES: Filter[] = [
  {},
  { before: 500_000 },
  { actor: "agent7" },
  { kind: "alert" },
  { stopped: true },
  { action: "on(relay9)" },
  { task_id: "t-123456" },
  { actor: "agent7", kind: "decision", stopped: true },
  { kind: "decision", action: "lock(front_door)" },
  { kind: "outcome", stopped: true },
];

/** Each of these filters names something that is in half of the rows, and yet matches no row. */
const EMPTY_SEARCHES: Filter[] = [
  { kind: "alert", actor: "house" },
  { kind: "outcome", actor: "porter" },
  { action: UNLOCK, actor: "owner" },
];

/** Fills a home's audit trail with a million rows. */
export function writeAuditRows(home: Home): void {
  const store = openStore(home.store);
  for (let batch = 0; batch < 100; batch++) {
    store.transaction("lazy", () => {
      for (let at = batch * 10_000; at < (batch + 1) * 10_000; at++) {
        const about = {
          actor: pick(AGENTS, at >> 1),
          task_id: `t-${at >> 1}`,
          action: at % 4 < 2 ? UNLOCK : pick(ACTIONS, at >> 2),
        };
        const failed = at % 22 === 0 ? [{ id: "lease", reason: "it holds no lease" }] : [];
        const decision = {
          kind: "decision",
          id: about.task_id,
          type: "command",
          decision: failed.length > 0 ? "block" : "allow",
          failed,
        } as const;
        const outcome = {
          kind: "outcome",
          actor: "house",
          requester_id: about.actor,
          outcome: "confirmed",
          seconds: 0.1,
        } as const;
        store.audit.append({ ...about, ...(at % 2 === 0 ? decision : outcome) }, Date.now() / 1000);
      }
    });
  }
  store.close();
}

async function largeHome(dir: string) {
  const home = makeHome(dir, (config) => {
    for (const id of AGENTS) config.principals[id] ??= { role: "agent" };
    config.adapters.plant = {
      devices: Object.fromEntries(RELAYS.map((id) => [id, { kind: "relay", driver: "simulated" }])),
    };
    withoutAdapter(config);
  });
  writeAuditRows(home);
  await up(home);
  const clients = await admitPorter(home);
  for (let at = 0; at < ACTIONS.length; at += 50) {
    const policies = ACTIONS.slice(at, at + 50).map((action) =>
      JSON.parse(JSON.stringify(FULL_POLICY).replaceAll(UNLOCK, action)),
    );
    await clients.owner.call("skill.add", { name: `plant${at}`, policy: JSON.stringify({ policies }), confirm: true });
  }
  let granted = 0;
  await flood(10_000, () =>
    clients.owner.call("lease.grant", { grantee: pick(AGENTS, ++granted), scope: [pick(ACTIONS, granted)] }),
  );
  return clients;
}

export async function scale(dir: string): Promise<Figure[]> {
  const large = await largeHome(dir);
  const example = makeHome(dir, withoutAdapter);
  await up(example);
  const contenders = [large, await admitPorter(example)].map(({ send }) => send);
  for (const send of contenders) await flood(5000, send);

  const [ours = [], theirs = []] = await interleave(
    20,
    contenders.map((send) => () => repeat(250, send)),
  );
  async function slowest(filters: Filter[]): Promise<number> {
    const read = (filter: Filter) => large.owner.call("audit.follow", { ...filter, limit: 100 });
    const times = await interleave(
      5,
      filters.map((filter) => () => timed(() => read(filter))),
    );
    return Math.max(...times.map(median));
  }
  const beside = (share: number) => ({ name: "the example home", value: percentile(theirs, share) });
  return [
    ...[50, 95].map((p) =>
      compared(`send in a large home, p${p}`, "ms", percentile(ours, p / 100), beside(p / 100), { most: 1.25 }),
    ),
    under("slowest history page", await slowest(PAGES), "ms", 50),
    under("slowest search that finds nothing", await slowest(EMPTY_SEARCHES), "ms", 50),
  ];
}
