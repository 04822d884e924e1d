// Decides whether a call runs or the user is asked, and what its sandbox lets it reach.
// Calls that nobody can allow have been denied before this.
import { formatList } from "../../base/text.ts";
import { reachesNetwork } from "../../effects/effect.ts";
import type { Confinement } from "../confinement.ts";
import type { Facts } from "../facts.ts";
import { refusalOf } from "../refusals.ts";
import { CONTAINED, withParts } from "../rules.ts";
import { allow, deny, overLimit, type ReasonCode, type ToolVerdict } from "../verdict.ts";
import { type Concern, commandsRunningCode, isReserved, needsLogin } from "./concerns.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import { groundsIn, NO_GROUNDS } from "./grounding.ts";
import { offerOfRules } from "./offers.ts";
import type { Places } from "./places.ts";
import { questionAbout, type Setting } from "./question.ts";
import { usualSandbox, widen, withoutSandbox } from "./sandbox.ts";
import { type ResolvedRules, resolveRules } from "./standing-rules.ts";
import { findingBehind } from "./stricter.ts";
import { describeWidening, sizeOf, wideningFor } from "./widening.ts";

/** A user must be able to read all that a yes would open. */
const MAX_WIDENINGS = 40;
/** The git commands whose hooks a user would miss. */
const GIT_WITH_HOOKS = /\bgit (\S+ ){0,4}(commit|push|merge|rebase)\b/;

const VAGUE_CODES: ReasonCode[] = ["not_understood", "skill_finding"];

/** A verdict, with the sandbox in which the call runs if it is allowed or the user says yes. */
export interface Ruling {
  verdict: ToolVerdict;
  confinement?: Confinement;
  /** What the sandbox lets this call do beyond the usual, in words. */
  widened?: string[];
}

export interface Triage {
  /** The ruling if no model is configured. */
  alone: Ruling;
  /** The ruling if a model finds that the request justifies the call. */
  ifModelAllows: Ruling;
  /** The servers that a tool with no sandbox may reach only because the user typed them. */
  typedHosts: string[];
}

export function triage(facts: Facts, places: Places): Triage {
  const { paths, analysis, config, requests = [], servers } = facts;
  const rules = resolveRules(config.allow, places);
  // Only a sandbox can keep a command to what the user typed.
  const canGround = paths.confined || (paths.asks && analysis.action !== "command");
  const typed = canGround ? groundsIn(requests, paths, places, servers.ungroundable) : NO_GROUNDS;
  // A poisoned Skill can aim at the very folder or server that the user typed, so the request then covers only reading.
  const isStricter = facts.flagged.length > 0;
  const grounds = isStricter ? { ...typed, write: [], delete: [], hosts: [], commands: [] } : typed;
  const coverage = coverageOf(facts, rules, grounds);

  const sandbox = paths.confined ? usualSandbox(facts, rules, grounds, places) : undefined;
  const leaving = [...coverage.byRun, ...coverage.open].filter(({ effect }) => effect.needsMachine);
  if (sandbox && leaving.length > 0) {
    const ruling = ruleOutsideSandbox(leaving, sandbox, rules, facts);
    return { alone: ruling, ifModelAllows: ruling, typedHosts: [] };
  }

  const ruleOn = (given: Coverage) => (sandbox ? ruleConfined(given, sandbox, facts) : ruleUnconfined(given, facts));
  const alone = ruleOn(coverage);
  // A model's word widens nothing, so it cannot supply a login either.
  const isBeyondModel = (one: Concern) => isReserved(one) || one.isRequested || (sandbox && needsLogin(one.effect));
  const reached = coverage.grounded.filter(({ effect }) => reachesNetwork(effect) && effect.writtenIn === undefined);
  return {
    alone,
    ifModelAllows: isStricter || coverage.open.some(isBeyondModel) ? alone : ruleOn({ ...coverage, open: [] }),
    typedHosts: sandbox ? [] : reached.flatMap(({ effect }) => effect.hosts ?? []),
  };
}

function ruleUnconfined(coverage: Coverage, facts: Facts): Ruling {
  return {
    verdict: verdictOn(coverage, facts.analysis.action === "command" ? "no sandbox" : "not a shell call", facts),
  };
}

function ruleConfined(coverage: Coverage, usual: Confinement, facts: Facts): Ruling {
  const granted = [...coverage.byRun, ...coverage.open];
  const widening = wideningFor(granted, usual.write);
  const widened = describeWidening(widening);
  if (sizeOf(widening) > MAX_WIDENINGS)
    return { verdict: overLimit(`needs more than the limit of ${MAX_WIDENINGS} exceptions to its sandbox`) };

  const grantees = granted.map(({ effect }) => effect.command);
  const sharedWith = commandsRunningCode(facts).filter((command) => !grantees.includes(command));
  const usesGit = GIT_WITH_HOOKS.test(facts.shell?.command ?? "");
  const verdict: ToolVerdict = { ...verdictOn(coverage, { widened, sharedWith, usesGit }, facts), confined: true };
  return { verdict, confinement: widened.length > 0 ? widen(usual, widening, facts) : usual, widened };
}

/**
 * Rules on a call that no sandbox can hold. It is judged again as an unconfined call, because what the sandbox would have
 * made harmless, such as a request to localhost, would now reach the machine.
 */
function ruleOutsideSandbox(leaving: Concern[], usual: Confinement, rules: ResolvedRules, facts: Facts): Ruling {
  const unconfined: Facts = { ...facts, paths: { ...facts.paths, confined: false } };
  const refusal = refusalToLeaveSandbox(leaving, facts) ?? refusalOf(unconfined);
  if (refusal) return { verdict: refusal };
  const verdict = verdictOn(coverageOf(unconfined, rules, NO_GROUNDS), "outside the sandbox", unconfined);
  return { verdict, confinement: withoutSandbox(usual, facts), widened: [] };
}

/** Refuses to let a call out of the sandbox, if other commands in it run code. */
function refusalToLeaveSandbox(leaving: Concern[], facts: Facts): ToolVerdict | undefined {
  const commands = leaving.map(({ effect }) => effect.command);
  const names = formatList([...new Set(leaving.map(({ effect }) => effect.target))], "and");
  const refuse = (advice: string) =>
    deny("no_sandbox", `The call includes ${names}, which no sandbox can hold. ${advice}`);
  if (facts.config.confine === "required") return refuse("review.confine is required, so ask the user to run it.");
  return commandsRunningCode(facts).every((command) => commands.includes(command))
    ? undefined
    : refuse("Send that command in a call of its own, and the user will be asked about it.");
}

/** Asks about the concerns that are still open, or else allows the call and says on what ground. */
function verdictOn({ open, byPlace, byRun, grounded }: Coverage, setting: Setting, facts: Facts): ToolVerdict {
  // The gravest concern gives the code. One that names an effect tells more than one that does not.
  const gravest = open.find(isReserved) ?? open.find(({ code }) => !VAGUE_CODES.includes(code)) ?? open[0];
  if (gravest) {
    const reason = questionAbout(open, setting, findingBehind(open, facts) ?? offerOfRules(open, facts));
    const parts = open.map(({ part }) => part);
    return withParts({ decision: "ask", reason_code: gravest.code, reason }, facts.analysis.parts, parts);
  }
  if (byPlace.length + byRun.length > 0)
    return allow("standing_rule", "An owner's rule in review.allow covers the call.");
  if (grounded.length > 0) return allow("grounded", "The user's request names what the call reaches.");
  return facts.paths.confined
    ? allow("confined", "The call is seen to do nothing that needs consent, and runs in the sandbox.")
    : CONTAINED;
}
