import { formatCount } from "../../../../core/base/text.ts";
import type { Home } from "../../../home/layout.ts";
import { type DraftOptions, draftPolicy } from "../../../tools/policy/draft.ts";
import { type Answer, EXIT } from "../../output.ts";

export async function draft(home: Home, path: string, options: DraftOptions): Promise<Answer> {
  const result = await draftPolicy(home, path, options);
  if (result.ok) {
    const next = `It is not installed. Read it, then: skillguard skill add ${result.file}`;
    return { json: result, lines: [`Wrote ${result.file}.`, next] };
  }
  const heading = `No draft passed in ${formatCount(result.tries, "attempt")}, so nothing was written. The last one's errors:`;
  return { json: result, lines: [heading, ...result.errors], exit: EXIT.no };
}
