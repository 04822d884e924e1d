// Keeps what an agent wrote out of a notification.
// On a lock screen, an agent's "your sister says yes" would look like Skillguard's own words.
import type { WorldSnapshot } from "../authorization/world.ts";
import { show } from "../base/text.ts";
import type { Config } from "../config/resolve.ts";

const AGENTS_TEXT = "an agent's text";

/** Takes out of a sentence the current value of each fact in which an agent may write whatever it likes. */
export function withoutAgentsText(
  sentence: string,
  world: Pick<WorldSnapshot, "fact">,
  { facts, principals }: Config,
): string {
  const isAgent = (id: string) => ["agent", "host"].includes(principals.get(id)?.role ?? "");
  return [...facts]
    .filter(
      ([, { type, values, sources }]) => (type === "string" || type === "list") && !values && sources.some(isAgent),
    )
    .flatMap(([name]) => world.fact(name) ?? [])
    .reduce((text, { value }) => text.replaceAll(show(value), AGENTS_TEXT), sentence);
}
