import { replayDecision } from "../../../core/policy/replay.ts";
import { readConfig } from "../../home/config.ts";
import { homeAt } from "../../home/layout.ts";
import { rowsIn, withAuditReader } from "../audit-reader.ts";
import type { Identity } from "../connection.ts";
import { compileFile } from "./files.ts";

/** Decides the recorded commands again under a policy. Returns how many it replayed, and those that would change. */
export function replayPolicy(path: string, bind: Record<string, string>, identity: Identity) {
  const { policies } = compileFile(path, bind);
  const config = readConfig(homeAt(identity.home));

  return withAuditReader(identity, async (reader) => {
    const changes = [];
    let replayed = 0;
    for await (const row of rowsIn(reader, { kind: "decision" })) {
      const policy =
        row.kind === "decision" && !row.safety && !row.dry_run && policies.find(({ action }) => action === row.action);
      if (!policy) continue;
      replayed++;
      const result = replayDecision(policy, row, config);
      const { seq, at, id, actor, action, decision: was } = row;
      if (result.would_be !== was) changes.push({ seq, at, id, sender_id: actor, action, was, ...result });
    }
    return { replayed, changes };
  });
}
