// Sorts a call's concerns by what covers each of them.
import { coversHost } from "../../base/servers.ts";
import type { Facts } from "../facts.ts";
import { type Concern, concernsOf } from "./concerns.ts";
import { type Grounds, isGrounded } from "./grounding.ts";
import { isCoveredByPlace, isCoveredByRun, type ResolvedRules } from "./standing-rules.ts";
import { stricterConcernsOf } from "./stricter.ts";

export interface Coverage {
  /** A `fetch`, `read` or `write` rule covers these. */
  byPlace: Concern[];
  /** The user's request covers these. */
  grounded: Concern[];
  /** A `run` rule covers these. */
  byRun: Concern[];
  /** Nothing covers these, so someone must be asked. */
  open: Concern[];
}

export function coverageOf(facts: Facts, rules: ResolvedRules, grounds: Grounds): Coverage {
  // An agent asks for a server that it can reach already when it lacks the login for that server.
  const askedHosts = facts.requested.flatMap(({ effects }) => effects.flatMap(({ hosts = [] }) => hosts));

  function coverOf(concern: Concern): keyof Coverage {
    const isAskedFor =
      concern.isRequested || concern.effect.hosts?.some((host) => askedHosts.some((asked) => coversHost(asked, host)));
    if (isAskedFor || concern.finding) return "open";
    if (isCoveredByPlace(concern, rules)) return "byPlace";
    if (isGrounded(concern, grounds)) return "grounded";
    return isCoveredByRun(concern, rules.run, facts) ? "byRun" : "open";
  }

  const coverage: Coverage = { byPlace: [], grounded: [], byRun: [], open: [] };
  const usual = concernsOf(facts);
  for (const concern of [...stricterConcernsOf(facts, usual), ...usual]) coverage[coverOf(concern)].push(concern);
  return coverage;
}
