// The gateway's Prometheus metrics.
// The counters follow the audit trail and the requests. The gauges are in gauges.ts.
import { Counter, Histogram, Registry } from "prom-client";
import type { AuditEntry } from "../../../core/audit/events.ts";
import { failuresIn, isBlock } from "../../../core/audit/summary.ts";
import type { ErrorCode } from "../../../core/base/errors.ts";
import { actionsIn, findVerb } from "../../../core/devices/verbs.ts";
import type { OperationName } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type GaugeDeps, registerGauges } from "./gauges.ts";
import { expectedLabels } from "./labels.ts";

export interface Metrics {
  /** Renders every metric in Prometheus's text format. */
  render(): Promise<string>;
  /** Starts measuring a request. Call the function that this returns once the request is answered. */
  startRequest(operation: OperationName | "other"): (result: "ok" | ErrorCode) => void;
}

/**
 * Creates the metrics, and starts counting audit rows. Label values come from the code, the config or an installed
 * policy, and never from a message, so that no agent can create series at will.
 */
export function createMetrics(context: Pick<GatewayContext, "store" | "journal" | "config">, deps: GaugeDeps): Metrics {
  const { store, journal, config } = context;
  const registry = new Registry();
  const metric = (name: string, help: string, ...labelNames: string[]) => ({
    name: `skillguard_${name}`,
    help,
    labelNames,
    registers: [registry],
  });

  const requests = new Counter(metric("requests_total", "Requests, by how they were answered.", "operation", "result"));
  const decisions = new Counter(metric("decisions_total", "Messages allowed and blocked.", "type", "decision"));
  const blocks = new Counter(
    metric("blocks_total", "Failed predicates of blocked messages.", "action", "predicate", "agent"),
  );
  const outcomes = new Counter(metric("outcomes_total", "How device commands ended.", "action", "outcome"));
  const alerts = new Counter(metric("alerts_total", "Things that an owner should look at.", "cause", "subject"));
  const reviews = new Counter(metric("reviews_total", "Tool calls reviewed.", "host", "decision", "reason_code"));
  const toolResults = new Counter(metric("tool_results_total", "What became of tool calls.", "host", "outcome"));
  const confinedCalls = new Counter(
    metric("confined_calls_total", "Shell calls, by the sandbox that they got.", "host", "sandbox"),
  );
  const sandboxStops = new Counter(metric("sandbox_stops_total", "What the sandbox kept from calls.", "host", "kind"));
  const reviewDuration = new Histogram({
    ...metric("review_duration_seconds", "From a tool call's evidence to its verdict.", "by"),
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60],
  });
  const decisionDuration = new Histogram({
    ...metric("decision_duration_seconds", "From a send or a claim to its answer, writes included.", "operation"),
    buckets: [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5],
  });
  const actuationDuration = new Histogram({
    ...metric("actuation_duration_seconds", "From a command's admission to its device's confirmation.", "action"),
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
  });
  const staleBlocks = new Counter(
    metric(
      "stale_evidence_blocks_total",
      "Commands blocked by evidence that was too old, or of unknown age.",
      "action",
    ),
  );
  registerGauges(registry, context, deps);

  for (const operation of ["send", "claim"]) decisionDuration.zero({ operation });
  for (const by of ["rules", "model"]) reviewDuration.zero({ by });
  /** The actions that `actuationDuration` has a series for. Calling `zero` would wipe a series that exists. */
  const timedActions = new Set<string>();

  /**
   * Adds the expected series that are missing. This runs at each scrape, because the config and the Skills can change.
   */
  function startAtZero(): void {
    const expected = expectedLabels(config(), [...store.skills.all().keys()], deps.world().policyFor);
    const counters = [
      [requests, expected.requests],
      [decisions, expected.decisions],
      [blocks, expected.blocks],
      [outcomes, expected.outcomes],
      [alerts, expected.alerts],
      [reviews, expected.reviews],
      [confinedCalls, expected.confinedCalls],
      [sandboxStops, expected.sandboxStops],
      [toolResults, expected.toolResults],
      [staleBlocks, expected.actions],
    ] as const;
    for (const [counter, series] of counters) for (const labels of series) counter.inc(labels, 0);
    for (const action of actionsIn(config().devices)) {
      if (!timedActions.has(action)) actuationDuration.zero({ action });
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
      reviewDuration.observe({ by: entry.by }, entry.seconds);
    }
    if (entry.kind === "confined")
      confinedCalls.inc({
        host: entry.actor,
        sandbox: entry.unconfined ? "none" : entry.widened ? "widened" : "usual",
      });
    if (entry.kind === "sandbox_stop")
      for (const { kind } of entry.stopped) sandboxStops.inc({ host: entry.actor, kind });
    if (entry.kind === "alert") alerts.inc({ cause: entry.cause, subject: entry.subject });
    if (entry.kind === "outcome") {
      const action = actionLabel(entry);
      outcomes.inc({ action, outcome: entry.outcome });
      if (entry.outcome === "confirmed") {
        actuationDuration.observe({ action }, entry.seconds);
        timedActions.add(action);
      }
    }
    if (!isBlock(entry)) return;
    const agent = entry.kind === "claim" ? entry.requester_id : entry.actor;
    for (const { id } of failuresIn(entry)) blocks.inc({ action: actionLabel(entry), predicate: id, agent });
    const policy = deps.world().policyFor(actionLabel(entry));
    if (typeof policy === "object" && failuresIn(entry).some(({ id }) => policy.timedIds.includes(id)))
      staleBlocks.inc({ action: policy.action });
  });

  return {
    render() {
      startAtZero();
      return registry.metrics();
    },

    startRequest(operation) {
      const stopTimer =
        operation === "send" || operation === "claim" ? decisionDuration.startTimer({ operation }) : undefined;
      return (result) => {
        requests.inc({ operation, result });
        if (result === "ok") stopTimer?.();
      };
    },
  };
}
