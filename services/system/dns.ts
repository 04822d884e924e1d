import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { isPublic, splitHost } from "../../core/base/servers.ts";

/** A review must not wait long for a name server. */
const LOOKUP_TIMEOUT_MS = 700;

/** Whether a server's name leads to an address that is not public. A name that does not resolve in time leads nowhere. */
export async function resolvesPrivately(host: string): Promise<boolean> {
  const found = await Promise.race([
    lookup(splitHost(host).name, { all: true }).catch(() => []),
    sleep(LOOKUP_TIMEOUT_MS, [], { ref: false }),
  ]);
  return found.some(({ address }) => !isPublic(address));
}
