import { formatCount, formatList } from "../../../core/base/text.ts";
import { formatInstant } from "../../../core/base/time.ts";
import { replayDecision } from "../../../core/policy/replay.ts";
import type { Globals } from "../../cli/command.ts";
import type { Answer } from "../../cli/output.ts";
import { readConfig } from "../../home/config.ts";
import { homeAt } from "../../home/layout.ts";
import { rowsIn, withTrail } from "../audit-reader.ts";
import { compileFile } from "./files.ts";

export function replay(path: string, bind: Record<string, string>, options: Globals): Promise<Answer> {
  const { policies } = compileFile(path, bind);
  const config = readConfig(homeAt(options.home));

  return withTrail(options, async (trail) => {
    const changes = [];
    let replayed = 0;
    for await (const row of rowsIn(trail, { kind: "decision" })) {
      const policy =
        row.kind === "decision" && !row.safety && !row.dry_run && policies.find(({ action }) => action === row.action);
      if (!policy) continue;
      replayed++;
      const result = replayDecision(policy, row, config);
      const { seq, at, id, actor, action, decision: was } = row;
      if (result.would_be !== was) changes.push({ seq, at, id, sender_id: actor, action, was, ...result });
    }

    const unknown = changes.filter(({ would_be }) => would_be === "unknown").length;
    const lines = changes.flatMap(({ at, id, sender_id, action, was, would_be, failed, not_recorded }) => [
      `${formatInstant(at)}  ${action}  from ${sender_id}  (id ${id})  was ${was}, would be ${would_be}`,
      ...failed.map((failure) => `  ${failure.id}: ${failure.reason}`),
      ...(not_recorded.length > 0 ? [`  not recorded: ${formatList(not_recorded, "and")}`] : []),
    ]);
    const summary = `${formatCount(replayed, "decision")} replayed: ${changes.length - unknown} would change, ${unknown} cannot be told`;
    return { json: { replayed, changes }, lines: [...lines, summary] };
  });
}
