// Applies the fixed rules to one call, in order. Everything in this folder is pure.
import { printable } from "../base/text.ts";
import { type Ruling, triage } from "./asking/index.ts";
import type { Places } from "./asking/places.ts";
import { malformedAskIn } from "./asking/requested.ts";
import { flaggedConcernsOf } from "./asking/stricter.ts";
import type { Facts } from "./facts.ts";
import { refusalOf } from "./refusals.ts";
import { beyondModel } from "./reserved.ts";
import { containment, describeEffect, plainRead, withParts } from "./rules.ts";
import { allow, deny, overLimit, type ToolVerdict } from "./verdict.ts";

const SCRIPT_LIMITS = "256 KiB for one script and 300,000 characters for all";

export interface Judgement extends Ruling {
  /** The ruling holds only if the model allows the call too. */
  needsModel?: boolean;
  /** The call is denied, but an owner could allow it: there is no model to judge it, or no model may. */
  unjudged?: boolean;
  /** The servers that a tool with no sandbox may reach only because the user typed them. Each must resolve as public. */
  typedHosts?: string[];
}

export function judge(facts: Facts, places: Places): Judgement {
  const refusal = refusalOf(facts);
  if (refusal) return { verdict: refusal };
  if (facts.paths.asks) return judgeWithAsking(facts, places);
  const judgement = judgeWithoutAsking(facts, places);
  const denial = judgement.verdict.decision === "allow" && denialOfFlagged(facts);
  return denial ? { ...judgement, verdict: denial, unjudged: true } : judgement;
}

/** Where nobody can be asked, a flagged Skill costs only the very scripts and commands that its findings are about. */
function denialOfFlagged(facts: Facts): ToolVerdict | undefined {
  const concerns = flaggedConcernsOf(facts);
  const [first] = concerns;
  if (!first) return undefined;
  const reason = printable(
    `The call ${describeEffect(first.effect)}. ${first.finding} Tell the user, and go on without it.`,
  );
  return withParts(
    deny("skill_finding", reason),
    facts.analysis.parts,
    concerns.map(({ part }) => part),
  );
}

/** Allows a plain read, which no model needs to see unless the config says so. */
const asPlainRead = ({ analysis, paths, config }: Facts) =>
  config.everything ? undefined : plainRead(analysis, paths);

/** Denies what no model may allow in a call that runs with no sandbox. */
function reservedIn({ call, analysis, notUnderstoodInputs, paths }: Facts): ToolVerdict | undefined {
  return beyondModel(call, analysis, notUnderstoodInputs, paths);
}

/** Judges for a host that can have the user asked, and may be able to confine. */
function judgeWithAsking(facts: Facts, places: Places): Judgement {
  const malformed = facts.paths.confined && malformedAskIn(facts.shell?.command ?? "");
  if (malformed) return { verdict: malformed };
  const { alone, ifModelAllows, typedHosts } = triage(facts, places);
  const plain = alone.verdict.decision === "allow" && asPlainRead(facts);
  if (plain) return { ...alone, verdict: { ...alone.verdict, ...plain } };
  if (!facts.hasModel || facts.exceeded || alone.verdict.decision === "deny") return { ...alone, typedHosts };
  if (facts.paths.confined) return { ...ifModelAllows, needsModel: true };

  // With no sandbox, a model's word counts only if it has seen all that would run, and none of that is reserved.
  const reserved = reservedIn(facts);
  if (reserved?.reason_code === "protected") return { verdict: reserved };
  const isBeyondModel = reserved !== undefined || facts.analysis.oversize.length > 0;
  return { ...(isBeyondModel ? alone : ifModelAllows), needsModel: true, typedHosts };
}

/** Judges for a host that can only allow or deny. */
function judgeWithoutAsking(facts: Facts, places: Places): Judgement {
  const { analysis, exceeded, hasModel } = facts;
  if (exceeded) return { verdict: overLimit(exceeded), unjudged: true };
  const plain = asPlainRead(facts);
  if (plain) return { verdict: plain };

  const byRules = triage(facts, places).alone.verdict;
  if (byRules.reason_code === "standing_rule") {
    // A rule is an owner's yes, so it meets the refusals that a yes meets: it opens no way to a device.
    const refusal = refusalOf({ ...facts, paths: { ...facts.paths, asks: true } });
    return refusal ? { verdict: refusal } : { verdict: byRules, needsModel: hasModel };
  }
  if (!hasModel) {
    const verdict = containment(analysis);
    return { verdict, unjudged: verdict.decision === "deny" };
  }

  const reserved = reservedIn(facts);
  if (reserved) return { verdict: reserved, unjudged: reserved.reason_code !== "protected" };
  const [oversize] = analysis.oversize;
  if (oversize) return { verdict: overLimit(`runs ${oversize}, which is over the limit of ${SCRIPT_LIMITS}`) };
  return { verdict: allow("within_request", "The model allows the call."), needsModel: true };
}
