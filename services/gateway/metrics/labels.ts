// Lists the label values that each metric is expected to have.
// Prometheus misses the first increase of a series that it has not seen at zero, so each of these series starts at
// zero.
import { subjectsOf } from "../../../core/alerts/subjects.ts";
import { ALERT_CAUSES } from "../../../core/audit/alert.ts";
import type { ToolOutcome } from "../../../core/audit/events.ts";
import type { WorldSnapshot } from "../../../core/authorization/world.ts";
import { ERROR_CODES } from "../../../core/base/errors.ts";
import { type Config, messagingPrincipals } from "../../../core/config/resolve.ts";
import { actionsIn } from "../../../core/devices/verbs.ts";
import { limitsIn } from "../../../core/policy/budget.ts";
import { Envelope } from "../../../core/protocol/envelope.ts";
import { OPERATIONS } from "../../../core/protocol/operations/index.ts";
import { RESOURCE_KINDS } from "../../../core/review/resources.ts";
import { ReasonCode, ToolVerdict } from "../../../core/review/verdict.ts";
import { Decision, Outcome } from "../../../core/tasks/task.ts";

type Labels = Record<string, string>;

/**
 * Actions times predicates times agents is a large number in a large home. Beyond this many, a series starts at its
 * first block.
 */
const MAX_BLOCK_SERIES = 5000;

const TOOL_OUTCOMES: ToolOutcome[] = [
  "ran",
  "failed",
  "never_ran",
  "no_verdict",
  "ran_though_denied",
  "ran_unconfined",
];

/** Every way to pick one value for each label. */
function combinations(choices: Record<string, readonly string[]>): Labels[] {
  return Object.entries(choices).reduce<Labels[]>(
    (sets, [label, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [label]: value }))),
    [{}],
  );
}

/** Lists, for each counter, the sets of labels that this home can be expected to produce. */
export function expectedLabels(config: Config, skills: string[], policyFor: WorldSnapshot["policyFor"]) {
  const action = actionsIn(config.devices);
  const host = [...config.principals].filter(([, { role }]) => role === "host").map(([id]) => id);

  const blocks = action.flatMap((name) => {
    const policy = policyFor(name);
    const predicate = typeof policy === "object" ? [...policy.ids, ...limitsIn(policy)] : ["policy"];
    return combinations({ action: [name], predicate, agent: messagingPrincipals(config) });
  });

  return {
    actions: combinations({ action }),
    requests: combinations({ operation: [...Object.keys(OPERATIONS), "other"], result: ["ok", ...ERROR_CODES] }),
    decisions: combinations({
      type: Envelope.options.map(({ shape }) => shape.type.value),
      decision: Decision.options,
    }),
    blocks: blocks.slice(0, MAX_BLOCK_SERIES),
    outcomes: combinations({ action, outcome: Outcome.options }),
    alerts: ALERT_CAUSES.flatMap((cause) =>
      combinations({ cause: [cause], subject: subjectsOf(cause, config, skills) }),
    ),
    reviews: combinations({ host, decision: ToolVerdict.shape.decision.options, reason_code: ReasonCode.options }),
    confinedCalls: combinations({ host, sandbox: ["usual", "widened", "none"] }),
    sandboxStops: combinations({ host, kind: RESOURCE_KINDS }),
    toolResults: combinations({ host, outcome: TOOL_OUTCOMES }),
  };
}
