// Decides whether a call runs or the user is asked, and what its sandbox lets it reach.
// Calls that nobody can allow have been denied before this.
import { formatList } from "../../base/text.ts";
import { zoneOf } from "../../effects/engine/path-classes.ts";
import type { Confinement } from "../confinement.ts";
import type { Facts } from "../facts.ts";
import { uncontained, withParts } from "../rules.ts";
import { allow, deny, overLimit, type ToolVerdict } from "../verdict.ts";
import { type Concern, concernsIn, isNetwork, isReserved, needsLogin } from "./concerns.ts";
import { groundsIn, isGrounded, NO_GROUNDS } from "./grounding.ts";
import type { Places } from "./places.ts";
import { questionAbout, type Setting } from "./question.ts";
import { usualSandbox, widen } from "./sandbox.ts";
import { isCoveredByPlace, isCoveredByRun, isNamedByRule, resolveRules, rulesFor } from "./standing-rules.ts";
import { describeWidening, wideningFor } from "./widening.ts";

/** A user must be able to read all that a yes would open. */
const MAX_WIDENINGS = 40;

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

/** Lists a call's concerns, with those that it asks for by name. */
function allConcerns({ analysis, requested, exceeded, paths, config }: Facts): Concern[] {
  const own = analysis.parts.filter((part) => !requested.includes(part));
  const asked = requested.flatMap((part) =>
    part.effects
      .slice(-1)
      .map((effect) => ({ code: uncontained(effect) ?? "confined", effect, part, isRequested: true })),
  );
  // A call could be padded so that the analysis never reaches what matters. Its last effect then stands for the rest.
  const unread = (exceeded && paths.confined ? own.slice(-1) : []).flatMap((part) =>
    part.effects.slice(-1).map((effect): Concern => ({ code: "evidence_too_large", effect, part })),
  );
  return [...asked, ...concernsIn(own, paths, config.registries), ...unread];
}

/** Whether the call runs code other than these commands, which would share whatever they are given. */
const runsOtherCode = ({ analysis }: Facts, isMeant: (command: string | undefined) => boolean) =>
  analysis.parts.some(({ effects }) =>
    effects.some(({ kind, command }) => (kind === "run" || kind === "not_understood") && !isMeant(command)),
  );

/** Refuses to let a call out of the sandbox, unless it is only the commands that need that. */
function refusalToLeaveSandbox(leaving: Concern[], facts: Facts): ToolVerdict | undefined {
  const commands = leaving.map(({ effect }) => effect.command);
  const names = formatList([...new Set(leaving.map(({ effect }) => effect.target))], "and");
  const refuse = (advice: string) =>
    deny("no_sandbox", `The call includes ${names}, which no sandbox can hold. ${advice}`);
  if (facts.config.confine === "required") return refuse("review.confine is required, so ask the user to run it.");
  return runsOtherCode(facts, (command) => commands.includes(command))
    ? refuse("Send that command in a call of its own, and the user will be asked about it.")
    : undefined;
}

export function triage(facts: Facts, places: Places): Triage {
  const { paths, analysis, config } = facts;
  const isCommand = analysis.action === "command";
  const rules = resolveRules(config.allow, places);
  // Only a sandbox can keep a command to what the user typed.
  const canGround = paths.confined || (paths.asks && !isCommand);
  const grounds = canGround ? groundsIn(facts.requests ?? [], paths, places, facts.servers.ungroundable) : NO_GROUNDS;
  const usual = paths.confined ? usualSandbox(facts, rules, grounds, places) : undefined;
  const subject = {
    tool: isCommand ? undefined : facts.call.tool,
    runsAgentsCode: [...analysis.inspected.keys()].some((path) => zoneOf(path, paths) !== "library"),
  };

  const concerns = allConcerns(facts);
  const askedHosts = facts.requested.flatMap(({ effects }) => effects.flatMap(({ hosts = [] }) => hosts));
  // An agent asks for a server that it can reach already when it lacks the login for it.
  const isAskedFor = ({ isRequested, effect }: Concern) =>
    isRequested || effect.hosts?.some((host) => askedHosts.includes(host));
  const byPlace = concerns.filter((one) => !isAskedFor(one) && isCoveredByPlace(one, rules));
  const grounded = concerns.filter((one) => !isAskedFor(one) && !byPlace.includes(one) && isGrounded(one, grounds));
  const uncovered = concerns.filter((one) => !byPlace.includes(one) && !grounded.includes(one));
  const isAlone = !isCommand || !runsOtherCode(facts, (command) => isNamedByRule(command, rules));
  const byRun = uncovered.filter((one) => isAlone && isCoveredByRun(one, rules, subject));
  const open = uncovered.filter((one) => !byRun.includes(one));

  /** Rules on the call. `granted` are the concerns that widen its sandbox, and `asked` those that need a yes. */
  function rule(granted: Concern[], asked: Concern[]): Ruling {
    const leaving = usual ? granted.filter(({ effect }) => effect.needsMachine) : [];
    const refusal = leaving.length > 0 ? refusalToLeaveSandbox(leaving, facts) : undefined;
    if (refusal) return { verdict: refusal };

    const widening = wideningFor(granted, usual?.write ?? []);
    const widened = usual ? describeWidening(widening) : [];
    if (widened.length > MAX_WIDENINGS)
      return { verdict: overLimit(`needs more than the limit of ${MAX_WIDENINGS} exceptions to its sandbox`) };
    const confinement = usual && (widened.length > 0 || leaving.length > 0) ? widen(usual, widening, facts) : usual;
    if (confinement?.widened && leaving.length > 0) confinement.widened.unconfined = true;

    const inSandbox: Setting = leaving.length > 0 ? "outside the sandbox" : { widened };
    const setting = usual ? inSandbox : isCommand ? "no sandbox" : "not a shell call";
    const verdict = asked.length > 0 ? askAbout(asked, setting) : allowance();
    return { verdict: { ...verdict, ...(usual && leaving.length === 0 && { confined: true }) }, confinement, widened };
  }

  function askAbout(asked: Concern[], setting: Setting): ToolVerdict {
    // The gravest concern gives the code. One that is merely not understood tells the least.
    const first = asked.find(isReserved) ?? asked.find(({ code }) => code !== "not_understood") ?? asked[0];
    const reason = questionAbout(asked, setting, rulesFor(asked, subject, paths));
    const verdict: ToolVerdict = { decision: "ask", reason_code: first?.code ?? "not_understood", reason };
    return withParts(
      verdict,
      analysis.parts,
      asked.map(({ part }) => part),
    );
  }

  function allowance(): ToolVerdict {
    if (byPlace.length + byRun.length > 0)
      return allow("standing_rule", "An owner's rule in review.allow covers the call.");
    if (grounded.length > 0) return allow("grounded", "The user's request names what the call reaches.");
    return usual
      ? allow("confined", "The call is seen to do nothing that needs consent, and runs in the sandbox.")
      : allow("contained", "Every effect is understood, and stays in the workspace or a temporary folder.");
  }

  const alone = rule(uncovered, open);
  const isBeyondModel = (one: Concern) => isReserved(one) || one.isRequested || (usual && needsLogin(one.effect));
  return {
    alone,
    // A model's word widens nothing.
    ifModelAllows: open.some(isBeyondModel) ? alone : rule(byRun, []),
    typedHosts: usual
      ? []
      : grounded.flatMap(({ effect }) => (isNetwork(effect) && !effect.writtenIn ? (effect.hosts ?? []) : [])),
  };
}
