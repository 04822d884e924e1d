// Raises the owner's alerts about facts. An alert is raised when its condition begins to hold. The store remembers
// that until the condition ends, so neither a repeated report nor a restart raises the alert again.
import { alertOnFact, isFromButton, isLastingReport } from "../../../core/alerts/rules.ts";
import { canonical, type Json } from "../../../core/base/json.ts";
import { MINUTE } from "../../../core/base/time.ts";
import { createTokenBuckets } from "../../../core/base/token-buckets.ts";
import type { AlertRule } from "../../../core/config/alerts.ts";
import type { Alerts } from "../audit/alerts.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Facts } from "./facts.ts";

/** How often one rule is raised, so that a flapping sensor cannot flood the audit trail: 20 at once, then one in 5 minutes. */
const RAISES = { size: 20, rate: 1 / (5 * MINUTE) };

const KEY_PREFIX = "custom ";

/** A rule whose `when` has been edited is about another condition. */
const keyOf = ({ id, when }: AlertRule) => `${KEY_PREFIX}${id} ${canonical(when)}`;

/** Starts judging each report. Returns a job that judges the values in force, which matters after a start or a reload. */
export function alertOnFacts(
  { store, journal, clock, config }: Pick<GatewayContext, "store" | "journal" | "clock" | "config">,
  facts: Pick<Facts, "get" | "watch">,
  alerts: Pick<Alerts, "raise">,
): () => void {
  const raises = createTokenBuckets(clock.monotonic, () => RAISES);
  const forget = (key: string) => journal.writeUrgently("lazy", () => store.raisedAlerts.delete(key));

  /** A button never reports that its press has ended, so each press is news. */
  function judge(rule: AlertRule, value: Json, isPress = false): void {
    const key = keyOf(rule);
    const alert = alertOnFact(rule, value, config());
    const isRaised = store.raisedAlerts.get(key) !== undefined;
    if (!alert && isRaised) forget(key);
    if (!alert || (isRaised && !isPress) || raises.balance(rule.id) < 1) return;

    raises.spend(rule.id, 1);
    journal.writeUrgently("lazy", () => {
      store.raisedAlerts.put(key, clock.now());
      alerts.raise(alert);
    });
  }

  facts.watch(({ fact, source, inForce, isDated }) => {
    const isPress = isFromButton(source, config());
    if (isPress && !isDated) return;
    for (const rule of config().alerts) if (rule.when.fact === fact) judge(rule, inForce, isPress);
  });

  let rulesInStore: AlertRule[] | undefined;

  /** Forgets the rules that have left the config, so that one which comes back is raised afresh. */
  function forgetRemovedRules(rules: AlertRule[]): void {
    const keys = rules.map(keyOf);
    for (const key of store.raisedAlerts.all().keys())
      if (key.startsWith(KEY_PREFIX) && !keys.includes(key)) forget(key);
    rulesInStore = rules;
  }

  return () => {
    const rules = config().alerts;
    if (rules !== rulesInStore) forgetRemovedRules(rules);
    for (const rule of rules) {
      const seen = facts.get(rule.when.fact ?? "");
      if (isLastingReport(seen, config())) judge(rule, seen.value);
    }
  };
}
