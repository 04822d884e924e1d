// Checks the config's `alerts`. A rule that could never match would leave an owner waiting for a warning, so it is an error.
import { ALERT_CAUSES } from "../audit/alert.ts";
import { formatList, show, unknownNameMessage } from "../base/text.ts";
import type { AlertRule } from "../config/alerts.ts";
import { type Config, messagingPrincipals } from "../config/resolve.ts";
import type { FactConfig } from "../config/schema.ts";
import type { Issue } from "../input/issues.ts";
import { typeError } from "../input/value-type.ts";
import { actionError, under } from "../policy/check-terms.ts";
import { expandAction } from "../policy/groups.ts";
import { Id, Sender, SKILL_SENDER } from "../protocol/names.ts";
import { subjectsOf } from "./subjects.ts";

type When = AlertRule["when"];

/** The forms of a `when`: the keys that choose the form, the other keys that it takes, and its check. */
const FORMS = [
  { chosenBy: ["fact"], takes: ["value", "below", "above"], check: checkFactRule },
  { chosenBy: ["action"], takes: ["by"], check: checkActionRule },
  { chosenBy: ["cause", "subject"], takes: ["count", "within"], check: checkPriorityRule },
];

const BUILT_IN_CAUSES = ALERT_CAUSES.filter((cause) => cause !== "custom");

const about = (key: keyof When, message: string): Issue => ({ path: ["when", key], message });

/** Call it once the rest of the config, with its groups, is known to be right. */
export function* checkAlerts(config: Config): Generator<Issue> {
  for (const [index, rule] of config.alerts.entries()) {
    if (config.alerts.findIndex(({ id }) => id === rule.id) < index)
      yield { path: ["alerts", index, "id"], message: `another alert has the id "${rule.id}". Give each its own` };
    yield* under(["alerts", index], [...checkRule(rule, config)]);
  }
}

function* checkRule(rule: AlertRule, config: Config): Generator<Issue> {
  const keys = Object.keys(rule.when);
  const form = FORMS.find(({ chosenBy }) => chosenBy.some((key) => keys.includes(key)));
  if (!form) {
    const message = "when needs a fact, an action, a cause or a subject, as in { fact: smoke, value: true }";
    return yield { path: ["when"], message };
  }
  const stray = keys.find((key) => !form.chosenBy.includes(key) && !form.takes.includes(key));
  if (stray === undefined) return yield* form.check(rule, config);
  const chosen = formatList(form.chosenBy, "or");
  const message = `${stray} does not go with ${chosen}, which takes ${formatList(form.takes, "and")}`;
  yield { path: ["when", stray], inKey: true, message };
}

function* checkFactRule({ when }: AlertRule, { facts }: Config): Generator<Issue> {
  const { fact: name = "", value, below, above } = when;
  const fact = facts.get(name);
  if (!fact) return yield about("fact", unknownNameMessage("fact", name, facts.keys()));

  const hasThreshold = (below ?? above) !== undefined;
  if (value === undefined && !hasThreshold) {
    const keys = fact.type === "number" ? "below, above or value" : "value";
    yield { path: ["when"], message: `when needs the key ${keys}, to say what ${name} must be` };
  } else if (value === undefined) yield* checkThresholds(when, fact);
  else if (hasThreshold) yield about("value", "value does not go with below or above. Make two alerts");
  else {
    const fault = typeError(fact, fact.type === "list" ? [value] : value);
    if (fault && fact.values && typeof value === "string")
      yield about("value", unknownNameMessage(`value of ${name}`, value, fact.values));
    else if (fault) yield about("value", `${name} is never ${show(value)}: its value ${fault}`);
  }
}

function* checkThresholds({ fact: name, below, above }: When, fact: FactConfig): Generator<Issue> {
  const { type, min = -Infinity, max = Infinity } = fact;
  if (type !== "number")
    yield about(below === undefined ? "above" : "below", `${name} is a ${type}, and not a number. Use the key value`);
  else if (below !== undefined && below <= min)
    yield about("below", `${name} is never below ${below}: its min is ${min}`);
  else if (above !== undefined && above >= max)
    yield about("above", `${name} is never above ${above}: its max is ${max}`);
  else if (below !== undefined && above !== undefined && below > above)
    yield about(
      "below",
      `every number is below ${below} or above ${above}. Swap the two, to hear of values outside them`,
    );
}

function* checkActionRule({ when: { action: written = "", by } }: AlertRule, config: Config): Generator<Issue> {
  for (const action of expandAction(written, config.groups)) {
    const message = actionError(action, written, config);
    if (message) yield about("action", message);
  }
  const senders = messagingPrincipals(config);
  const isSkill = by?.startsWith(SKILL_SENDER) && Sender.safeParse(by).success;
  if (by !== undefined && !isSkill && !senders.includes(by))
    yield about("by", unknownNameMessage("agent or owner", by, senders));
}

function* checkPriorityRule({ when, priority }: AlertRule, config: Config): Generator<Issue> {
  const { cause, subject, count, within } = when;
  const causes = BUILT_IN_CAUSES.filter((known) => cause === undefined || known === cause);
  if (causes.length === 0) return yield about("cause", unknownNameMessage("cause", cause ?? "", BUILT_IN_CAUSES));

  const hasThreshold = (count ?? within) !== undefined;
  if (hasThreshold && cause !== "burst")
    yield about(count === undefined ? "within" : "count", "count and within are for cause: burst");
  if (!hasThreshold && priority === undefined)
    yield { path: ["when"], message: "this entry changes nothing. Give it a priority: high, normal, low or mute" };
  if (subject === undefined) return;

  // The config does not say which Skills are installed, so an alert about a Skill may have any id as its subject.
  const skills = cause !== undefined && Id.safeParse(subject).success ? [subject] : [];
  const subjects = new Set(causes.flatMap((known) => subjectsOf(known, config, skills)));
  const groups = [...config.groups].filter(([, members]) => members.some((id) => subjects.has(id)));
  const names = [...subjects, ...groups.map(([name]) => name)];
  if (!names.includes(subject))
    yield about("subject", unknownNameMessage(cause === undefined ? "subject" : `subject of ${cause}`, subject, names));
}
