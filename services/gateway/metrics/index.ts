import { Counter, Histogram, Registry } from "prom-client";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { failuresIn, isBlock } from "../../../core/audit/summary.ts";
import type { ErrorCode } from "../../../core/base/errors.ts";
import { actionsIn, findVerb } from "../../../core/devices/verbs.ts";
import type { OperationName } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type Gauged, registerGauges } from "./gauges.ts";
import { foreseenLabels } from "./labels.ts";

export type Metrics = ReturnType<typeof createMetrics>;

/** Every label's values come from the code, the config or an installed policy, and never from a message. */
export function createMetrics(ground: GatewayContext, gauged: Gauged) {
  const { store, journal, config } = ground;
  const registry = new Registry();
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `skillguard_${name}`,
    help,
    labelNames,
    registers: [registry],
  });

  const requests = new Counter(named("requests_total", "Requests, by how they were answered.", "operation", "result"));
  const decisions = new Counter(named("decisions_total", "Messages allowed and blocked.", "type", "decision"));
  const blocks = new Counter(
    named("blocks_total", "Failed predicates of blocked messages.", "action", "predicate", "agent"),
  );
  const outcomes = new Counter(named("outcomes_total", "How device commands ended.", "action", "outcome"));
  const alerts = new Counter(named("alerts_total", "Things that an owner should look at.", "cause", "subject"));
  const reviews = new Counter(named("reviews_total", "Tool calls reviewed.", "host", "decision", "reason_code"));
  const toolResults = new Counter(named("tool_results_total", "What became of tool calls.", "host", "outcome"));
  const reviewing = new Histogram({
    ...named("review_duration_seconds", "From a tool call's evidence to its verdict.", "by"),
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60],
  });
  const deciding = new Histogram({
    ...named("decision_duration_seconds", "From a send or a claim to its answer, writes included.", "operation"),
    buckets: [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5],
  });
  const actuating = new Histogram({
    ...named("actuation_duration_seconds", "From a command's admission to its device's confirmation.", "action"),
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
  });
  const stale = new Counter(
    named("stale_evidence_blocks_total", "Commands blocked by evidence that was too old, or of unknown age.", "action"),
  );
  registerGauges(registry, ground, gauged);

  for (const operation of ["send", "claim"]) deciding.zero({ operation });
  for (const by of ["rules", "model"]) reviewing.zero({ by });
  /** The actions that `actuating` has a series for. Its `zero` would wipe one that exists. */
  const timedActions = new Set<string>();

  /** Adds the series that are missing. It runs at each scrape, because the config and the Skills can change. */
  function startAtZero(): void {
    const foreseen = foreseenLabels(config(), [...store.skills.all().keys()], gauged.world().policyFor);
    const counters = [
      [requests, foreseen.requests],
      [decisions, foreseen.decisions],
      [blocks, foreseen.blocks],
      [outcomes, foreseen.outcomes],
      [alerts, foreseen.alerts],
      [reviews, foreseen.reviews],
      [toolResults, foreseen.toolResults],
      [stale, foreseen.actions],
    ] as const;
    for (const [counter, series] of counters) for (const labels of series) counter.inc(labels, 0);
    for (const action of actionsIn(config().devices)) {
      if (!timedActions.has(action)) actuating.zero({ action });
      timedActions.add(action);
    }
  }

  function actionLabel(entry: AuditEntry): string {
    if (!("action" in entry) || entry.action === undefined) return "none";
    return typeof findVerb(config().devices, entry.action) === "string" ? "other" : entry.action;
  }

  journal.listen((entry) => {
    if (entry.kind === "decision" && !entry.dry_run) decisions.inc({ type: entry.type, decision: entry.decision });
    if (entry.kind === "tool_result") toolResults.inc({ host: entry.actor, outcome: entry.outcome });
    if (entry.kind === "review") {
      reviews.inc({ host: entry.actor, decision: entry.decision, reason_code: entry.reason_code });
      reviewing.observe({ by: entry.by }, entry.seconds);
    }
    if (entry.kind === "alert") alerts.inc({ cause: entry.cause, subject: entry.subject });
    if (entry.kind === "outcome") {
      const action = actionLabel(entry);
      outcomes.inc({ action, outcome: entry.outcome });
      if (entry.outcome === "confirmed") {
        actuating.observe({ action }, entry.seconds);
        timedActions.add(action);
      }
    }
    if (!isBlock(entry)) return;
    const agent = entry.kind === "claim" ? entry.requester_id : entry.actor;
    for (const { id } of failuresIn(entry)) blocks.inc({ action: actionLabel(entry), predicate: id, agent });
    const policy = gauged.world().policyFor(actionLabel(entry));
    if (typeof policy === "object" && failuresIn(entry).some(({ id }) => policy.timedIds.includes(id)))
      stale.inc({ action: policy.action });
  });

  return {
    render(): Promise<string> {
      startAtZero();
      return registry.metrics();
    },

    startRequest(operation: OperationName | "other"): (result: "ok" | ErrorCode) => void {
      const stopTimer = operation === "send" || operation === "claim" ? deciding.startTimer({ operation }) : undefined;
      return (result) => {
        requests.inc({ operation, result });
        if (result === "ok") stopTimer?.();
      };
    },
  };
}
