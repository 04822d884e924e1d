import { formatCount, formatList } from "../../../../core/base/text.ts";
import { formatInstant } from "../../../../core/base/time.ts";
import type { Identity } from "../../../tools/connection.ts";
import { replayPolicy } from "../../../tools/policy/replay.ts";
import type { Answer } from "../../output.ts";

export async function replay(path: string, bind: Record<string, string>, identity: Identity): Promise<Answer> {
  const { replayed, changes } = await replayPolicy(path, bind, identity);
  const unknown = changes.filter(({ would_be }) => would_be === "unknown").length;
  const lines = changes.flatMap(({ at, id, sender_id, action, was, would_be, failed, not_recorded }) => [
    `${formatInstant(at)}  ${action}  from ${sender_id}  (id ${id})  was ${was}, would be ${would_be}`,
    ...failed.map((failure) => `  ${failure.id}: ${failure.reason}`),
    ...(not_recorded.length > 0 ? [`  not recorded: ${formatList(not_recorded, "and")}`] : []),
  ]);
  const summary = `${formatCount(replayed, "decision")} replayed: ${changes.length - unknown} would change, ${unknown} cannot be told`;
  return { json: { replayed, changes }, lines: [...lines, summary] };
}
