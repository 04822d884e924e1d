// Matches the entries of the config's `alerts` with facts, with moves of devices and with Skillguard's own alerts.
import type { Alert } from "../audit/alert.ts";
import { PRIORITIES, type Priority } from "../audit/notification.ts";
import type { Json } from "../base/json.ts";
import { deviceIn, labelledAction, nameOf, withUnit } from "../base/labels.ts";
import { show } from "../base/text.ts";
import type { AlertRule } from "../config/alerts.ts";
import type { Config } from "../config/resolve.ts";
import { isButton } from "../config/sensors.ts";
import { expandAction } from "../policy/groups.ts";
import { GATEWAY } from "../protocol/names.ts";
import { isWayIn } from "./priority.ts";

/** Returns the alert that a rule asks for while its fact has this value, if it asks for one. */
export function alertOnFact(rule: AlertRule, value: Json, { facts }: Pick<Config, "facts">): Alert | undefined {
  const { fact: name = "", value: wanted, below = -Infinity, above = Infinity } = rule.when;
  const fact = facts.get(name);
  const amount = (number: number) => withUnit(number, fact?.unit);
  const because = (state: string): Alert => ({
    cause: "custom",
    subject: rule.id,
    reason: `${nameOf(name, fact)} ${state}`,
    priority: rule.priority,
  });

  if (Array.isArray(value)) return value.some((item) => item === wanted) ? because(`has ${show(wanted)}`) : undefined;
  if (typeof value !== "number") return value === wanted ? because(`is ${show(value)}`) : undefined;
  if (value < below) return because(`is ${amount(value)}, which is below ${amount(below)}`);
  if (value > above) return because(`is ${amount(value)}, which is above ${amount(above)}`);
  return value === wanted ? because(`is ${amount(value)}`) : undefined;
}

export function isFromButton(source: string, { sensors }: Pick<Config, "sensors">): boolean {
  const sensor = sensors.get(source);
  return sensor !== undefined && isButton(sensor);
}

/** A fact's value in force, and who reported it. */
type Report = { value: Json; source?: string };

/** Whether a value describes the home now. Nothing has reported an initial value, and a button's is a past press. */
export const isLastingReport = (seen: Report | undefined, config: Pick<Config, "sensors">): seen is Report =>
  seen?.source !== undefined && !isFromButton(seen.source, config);

/** One of the owner's alerts whose condition holds now. */
export interface StandingAlert {
  id: string;
  fact: string;
  reason: string;
  priority: Priority;
}

/** Lists the owner's alerts about facts whose conditions hold now, the loudest first. Muted alerts are left out. */
export function standingAlerts(config: Config, factOf: (name: string) => Report | undefined): StandingAlert[] {
  const standing = config.alerts.flatMap((rule) => {
    const { id, when, priority = "normal" } = rule;
    const { fact = "" } = when;
    const seen = factOf(fact);
    const alert = isLastingReport(seen, config) && alertOnFact(rule, seen.value, config);
    return alert && priority !== "mute" ? { id, fact, reason: alert.reason, priority } : [];
  });
  return standing.sort((a, b) => PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority));
}

/** An action that its device has confirmed. */
export interface Move {
  action: string;
  requester: string;
  /** Who began the chain of delegations that led to the command. */
  origin: string;
}

/** Lists the alerts that the owner's rules ask for after a move. */
export function alertsOnMove({ action, requester, origin }: Move, config: Config): Alert[] {
  const device = deviceIn(action, config.devices);
  const onBehalf = origin === requester ? "" : `, on behalf of ${origin}`;
  const who = requester === GATEWAY ? "as a safety move" : `by ${requester}${onBehalf}`;
  return config.alerts
    .filter(({ when }) => when.action !== undefined && expandAction(when.action, config.groups).includes(action))
    .filter(({ when }) => when.by === undefined || when.by === requester || when.by === origin)
    .map(({ id, priority }) => ({
      cause: "custom",
      subject: id,
      reason: `${labelledAction(action, device)} was carried out ${who}`,
      priority: priority ?? (device && isWayIn(device) ? "high" : "normal"),
    }));
}
