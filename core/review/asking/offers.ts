// Works out the standing rules that would have covered a call, so that its question can offer them.
import type { StandingRules } from "../../config/review.ts";
import { reachesNetwork } from "../../effects/effect.ts";
import { isWithin } from "../../effects/engine/pattern.ts";
import type { Facts } from "../facts.ts";
import { type Concern, commandsRunningCode, isChangedBy, pathOf } from "./concerns.ts";
import { isCoveredByRun, isDownload } from "./standing-rules.ts";
import { knownPartOf } from "./widening.ts";

const LONGEST_COMMAND = 80;
const MAX_ENTRIES = 12;
/** The first three words of a command such as `gh pr create --title …`, whose other words differ each time. */
const WITH_SUBCOMMAND = /^[a-z][\w-]*( [a-z][\w-]*(?= |$)){2}/;

type Offer = [key: keyof StandingRules, entries: string[]];

const isShort = (command: string) => command !== "" && command.length <= LONGEST_COMMAND && !command.includes("\n");

/** Writes a path as an owner would: from the workspace, or from `~`. */
function asTyped(path: string, { paths: { home, workspace } }: Facts): string {
  if (path.startsWith(`${workspace}/`)) return path.slice(workspace.length + 1);
  return isWithin(home, path) ? `~${path.slice(home.length)}` : path;
}

/** Returns `run` rules that cover a concern: one for its own command, and one for any other that runs code. */
function runRulesFor(concern: Concern, facts: Facts): string[] | undefined {
  // No rule can name the variables that a call sets in a parameter.
  if (Object.keys(facts.shell?.env ?? {}).length > 0) return undefined;
  const { command = "" } = concern.effect;
  const subcommand = reachesNetwork(concern.effect) ? WITH_SUBCOMMAND.exec(command)?.[0] : undefined;
  const others = commandsRunningCode(facts).filter((other) => other !== command);
  // The start of a long command, such as `node -e`, would cover far more than this call.
  const commands = [subcommand ?? command, ...others].filter(isShort);
  const rules = facts.analysis.action === "command" ? commands : [facts.call.tool];
  return isCoveredByRun(concern, rules, facts) ? rules : undefined;
}

function ruleFor(concern: Concern, facts: Facts): Offer | undefined {
  const { code, effect, part } = concern;
  if (reachesNetwork(effect) && isDownload(effect) && effect.hosts) return ["fetch", effect.hosts];
  if (effect.variable !== undefined && !effect.variable.includes("*")) return ["read", [`$${effect.variable}`]];

  const path = pathOf(concern);
  // A rule for a folder covers no secret in it, so a secret that is named by a pattern needs a `run` rule.
  const needsRunRule =
    effect.sweeping ||
    code === "permissions" ||
    code === "privilege" ||
    (code === "credentials" && knownPartOf(effect.target) !== effect.target);
  if (path !== undefined && !needsRunRule)
    return [isChangedBy(part, path) ? "write" : "read", [asTyped(knownPartOf(path), facts)]];
  const rules = runRulesFor(concern, facts);
  return rules && ["run", rules];
}

/** Offers the rules that would cover all of these concerns, as one line of YAML. There are none for some concerns. */
export function offerOfRules(concerns: Concern[], facts: Facts): string | undefined {
  const offered = new Map<string, string[]>();
  for (const concern of concerns) {
    const [key, entries = []] = ruleFor(concern, facts) ?? [];
    // An agent may ask by name for what a rule opens already, and the same rule would not stop that.
    if (!key || (concern.isRequested && entries.some((one) => facts.config.allow[key].includes(one)))) return undefined;
    const all = [...new Set([...(offered.get(key) ?? []), ...entries])];
    if (all.length > MAX_ENTRIES) return undefined;
    offered.set(key, all);
  }
  const lists = [...offered].map(([key, all]) => `${key}: [${all.map((one) => JSON.stringify(one)).join(", ")}]`);
  return `To allow it without a question, an owner can add this to review.allow: { ${lists.join(", ")} }`;
}
