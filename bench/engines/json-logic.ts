import { LogicEngine } from "json-logic-engine";
import { type Engine, UNLOCK } from "./engine.ts";

const at = (path: string) => ({ var: path });
const age = { "-": [at("now"), at("state.presence_observed_at")] };

const RULES = {
  issuer: { "===": [at("state.lease.issuer"), "owner"] },
  grantee: { "===": [at("state.lease.grantee"), at("envelope.sender_id")] },
  scope: { in: [UNLOCK, at("state.lease.scope")] },
  commit: { "===": [at("state.lease.base_commit"), at("state.current_commit")] },
  source: { in: [at("state.presence_source"), ["phone"]] },
  fresh: { and: [{ ">=": [age, 0] }, { "<": [age, 30] }] },
  mode: { "!": { in: [at("state.deny_mode"), ["vacation", "lockdown"]] } },
};

/** Compiles the policy as one rule that yields a list, which is quicker than a rule for each predicate. */
export function jsonLogic(): Engine {
  const ids = Object.keys(RULES);
  const holds = new LogicEngine().build(Object.values(RULES));
  return (input) => {
    const results: boolean[] = holds(input);
    return ids.filter((_, index) => !results[index]);
  };
}
