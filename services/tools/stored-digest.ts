import type { AuditLog } from "../../core/ports/store.ts";
import type { Digest } from "../../core/protocol/operations/digest.ts";
import type { Input } from "../../core/protocol/operations/index.ts";
import { readDigest } from "../gateway/audit/digest.ts";
import { readConfig } from "../home/config.ts";
import type { Home } from "../home/layout.ts";

const NOT_RUNNING = {
  kind: "not_running",
  count: 1,
  text: "Skillguard is not running, so no door is relocked and the present state is not known. Start it with skillguard up.",
};

/** Makes a digest straight from the store, for when no gateway is running. */
export async function storedDigest(home: Home, audit: AuditLog, query: Input<"digest">): Promise<Digest> {
  const digest = await readDigest(query, { audit, config: readConfig(home), now: Date.now() / 1000 });
  return { ...digest, attention: [NOT_RUNNING, ...digest.attention] };
}
