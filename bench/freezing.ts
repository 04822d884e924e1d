// How soon an owner's freeze is answered while an agent floods the gateway.
import assert from "node:assert/strict";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { readCredential } from "../client/credential.ts";
import type { Client } from "../client/index.ts";
import { postOperation } from "../client/transport/http.ts";
import type { Home } from "../services/home/layout.ts";
import { FLOODS } from "./floods.ts";
import { type Figure, flood as inParallel, timed, under } from "./measure.ts";
import { admitPorter, cleanUp, makeHome, restoreLimits, start, up } from "./rig.ts";

const FLOODER = fileURLToPath(new URL("flooder.ts", import.meta.url));
const FREEZES_PER_TRANSPORT = 15;
const PAUSE_MS = 50;
const TARGET_MS = 250;

type Freeze = () => Promise<{ frozen: boolean }>;

/** Over HTTP and the socket, each freeze opens a new connection, as the command line does. */
async function waysToFreeze(home: Home, owner: Client): Promise<Record<string, Freeze>> {
  const { token, http_url } = await readCredential(home.credential("owner"));
  return {
    NATS: () => owner.call("freeze"),
    HTTP: () => postOperation(request, `${http_url}/v1/freeze`, token, {}, {}),
    socket: () => postOperation(request, "http://localhost/v1/freeze", token, {}, { socketPath: home.socket }),
  };
}

/** The slowest freeze on each transport, from the flood's first moment on. The home has the default rate limits. */
async function slowestFreezes(dir: string, flood: (typeof FLOODS)[number], transport: string) {
  const home = makeHome(dir);
  await up(home);
  const { owner } = await admitPorter(home);
  const grant = () => owner.call("lease.grant", { grantee: "porter", scope: ["on(lamp)"] });
  if (flood.operation === "lease.list") await inParallel(10_000, grant);
  restoreLimits(home);
  await owner.call("reload");

  const ways = Object.entries(await waysToFreeze(home, owner));
  const slowest = new Map<string, number>();
  const args = [...process.execArgv, FLOODER, home.credential("porter"), flood.name, transport];
  await start(process.execPath, args, "flooding");
  for (let round = 0; round < FREEZES_PER_TRANSPORT; round++) {
    for (const [way, freeze] of ways) {
      const time = await timed(async () => assert.equal((await freeze()).frozen, true));
      slowest.set(way, Math.max(time, slowest.get(way) ?? 0));
      await owner.call("thaw");
      await sleep(PAUSE_MS);
    }
  }
  return slowest;
}

export async function freezing(dir: string): Promise<Figure[]> {
  const figures = [];
  for (const flood of FLOODS) {
    for (const transport of ["NATS", "HTTP"]) {
      for (const [way, time] of await slowestFreezes(dir, flood, transport))
        figures.push(under(`slowest freeze by ${way}, during ${flood.name} by ${transport}`, time, "ms", TARGET_MS));
      await cleanUp();
    }
  }
  return figures;
}
