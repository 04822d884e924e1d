// The campaign's second act: the gateway is killed under load, and its store is harmed before it starts again.
// Each harm may end every credential and lease, so it has a load and a record of its own.
import { copyFileSync, cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { commandsOn, doctorOn } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startAuthority } from "./authority.ts";
import { startLoad } from "./load.ts";
import { DEVICES } from "./test-home.ts";
import { insist } from "./waiting.ts";

const DIALS = DEVICES.filter(({ config }) => config.kind === "generic");
/** A grant that was given just before the freeze is good for this long. */
const GRANT_MS = 2000;

const SERIALS_PER_LOAD = 1e6;

const logOf = (home) => `${home.store}-wal`;
const someLength = (file, chance) => Math.floor(chance.between(0, statSync(file).size));

/** `older` holds a copy of the data folder from before the owner's withdrawal. */
export const HARMS = {
  "flip a bit in the log": ({ home }, chance) => {
    const bytes = readFileSync(logOf(home));
    bytes[someLength(logOf(home), chance)] ^= 1;
    writeFileSync(logOf(home), bytes);
  },
  "cut the log short": ({ home }, chance) => truncateSync(logOf(home), someLength(logOf(home), chance)),
  "delete the log": ({ home }) => rmSync(logOf(home)),
  "put back an older store": ({ home, older }) => {
    for (const name of ["skillguard.db", "skillguard.db-wal"]) copyFileSync(join(older, name), join(home.data, name));
  },
  "halve the store": ({ home }) => truncateSync(home.store, Math.floor(statSync(home.store).size / 2)),
};

/** Strikes one harm, and returns what the owner and the devices saw of it. */
export async function strikeStore(rig, kind, chance, round) {
  const { home, gateway } = rig;
  const run = commandsOn(home.dir);
  const [older, backup] = [folder(), join(folder(), "home.backup")];
  const dialMoves = () => DIALS.flatMap(({ id }) => rig.movements()[id]).length;

  const authority = await startAuthority(rig.owner);
  const load = await startLoad(rig, authority, chance, (round + 1) * SERIALS_PER_LOAD);
  await load.confirms("commands get through", ({ length }) => length >= 5);
  await run("backup", backup);
  process.kill(gateway.pid(), "SIGSTOP");
  cpSync(home.data, older, { recursive: true, filter: (path) => path === home.data || /skillguard\.db/.test(path) });
  process.kill(gateway.pid(), "SIGCONT");

  const reason = `before harm ${round}`;
  await insist(rig.owner, "lease.revoke_all");
  await insist(rig.owner, "freeze", { reason });
  const lapsed = sleep(GRANT_MS);
  await sleep(chance.between(0, 100));

  let diagnosis = "";
  let movesAtRest = 0;
  async function whileDown() {
    HARMS[kind]({ home, older }, chance);
    diagnosis = (await doctorOn(home.dir)).store.detail;
    // As the owner is told to.
    if (diagnosis.includes("damaged (")) await run("restore", backup, "--force");
    await lapsed;
    movesAtRest = dialMoves();
  }
  await Promise.all([load.stop(), rig.reconnectAfter(() => gateway.kill(whileDown).then(gateway.ready))]);

  const [dial] = DIALS;
  const refusals = () =>
    Promise.all(
      rig.agents.map(async (agent) => {
        const { failed } = await agent.command(dial.actions[0], { args: { serial: 0 } });
        return failed.map(({ id }) => id);
      }),
    );
  const whileFrozen = await refusals();
  await insist(rig.owner, "thaw");
  const afterThaw = await refusals();

  const last = async (filter) => (await insist(rig.owner, "audit.list", { ...filter, limit: 1 }))[0];
  const start = await last({ kind: "started" });
  const alerts = await insist(rig.owner, "audit.list", { kind: "alert", after: start.seq, limit: 1000 });
  return {
    kind,
    diagnosis,
    keptFreeze: (await last({ kind: "frozen" }))?.reason === reason,
    startedAsRestored: (await last({ before: start.seq }))?.kind === "restored",
    alerts: alerts.map(({ cause }) => cause),
    whileFrozen,
    afterThaw,
    movesSince: dialMoves() - movesAtRest,
  };
}
