// Words a predicate as a statement for a resident, with the config's labels and units.
import { plainName } from "../../base/action-words.ts";
import type { Json } from "../../base/json.ts";
import { unitOf, withUnit } from "../../base/labels.ts";
import { formatList } from "../../base/text.ts";
import { formatExactDuration } from "../../base/time.ts";
import { describeHours } from "../../base/weekly-hours.ts";
import type { Config } from "../../config/resolve.ts";
import { splitAction } from "../../protocol/constants.ts";
import { describeConditions } from "../describe.ts";
import { BOUNDS, nameOf } from "../explain.ts";
import { below, isFactPath, splitFactPath } from "../paths.ts";
import type { Predicate } from "../predicate.ts";

/** A label can be a sentence, such as "A resident is near", so a fact's name is quoted. */
export const factName = (fact: string, { facts }: Config) => `“${plainName(fact, facts)}”`;

/** The unit of one of an action's arguments. */
export function argumentUnit(argument: string, action: string, { devices }: Config): string | undefined {
  const device = devices.get(splitAction(action).device);
  return device && unitOf(argument, device);
}

/** Words a value. A number of seconds is given as a duration. */
export function valueInWords(value: Json, unit?: string): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return unit === "s" ? formatExactDuration(value) : withUnit(value, unit);
  return typeof value === "string" && /^\w[\w-]*$/.test(value) ? value : JSON.stringify(value);
}

/** What a path is called, and the unit of its value. */
function subjectAt(path: string, action: string, config: Config): { name: string; unit?: string } {
  const argument = below("envelope.payload.args", path);
  if (argument !== undefined) {
    const name = argument === "seconds" ? "length of time" : argument.replaceAll("_", " ");
    return { name: `the ${name} asked for`, unit: argumentUnit(argument, action, config) };
  }
  const device = below("state.devices", path);
  if (device !== undefined) return { name: plainName(device, config.devices) };
  if (!isFactPath(path)) return { name: nameOf(path) };

  const { fact, aspect } = splitFactPath(path);
  const name = factName(fact, config);
  if (aspect === "value") return { name, unit: config.facts.get(fact)?.unit };
  return { name: `the ${aspect === "source" ? "source" : "time"} of ${name}` };
}

/** Words a predicate in a policy for `action`, as in "the temperature asked for is at most 23 °C". */
export function statementOf(predicate: Predicate, action: string, config: Config): string {
  const { name, unit } = subjectAt(predicate.field, action, config);
  const words = (value: Json) => valueInWords(value, unit);
  const asWritten = () => describeConditions([{ ...predicate, say: undefined }]);
  switch (predicate.op) {
    case "eq":
      return `${name} ${typeof predicate.value === "boolean" ? "reads" : "is"} ${words(predicate.value)}`;
    case "neq":
      return `${name} is not ${words(predicate.value)}`;
    case "includes":
      return `${name} includes ${words(predicate.value)}`;
    case "in":
    case "not_in":
      if (predicate.values.length === 0) return asWritten();
      return `${name} is ${predicate.op === "in" ? "" : "not "}${formatList(predicate.values.map(words), "or")}`;
    case "eq_field":
      return `${name} is the same as ${subjectAt(predicate.other_field, action, config).name}`;
    case "within_hours":
      return `the time is ${describeHours(predicate.hours)}`;
    case "fresher_than": {
      const { fact, aspect } = splitFactPath(predicate.field);
      if (aspect !== "observed_at") return asWritten();
      return `${factName(fact, config)} was reported in the last ${formatExactDuration(predicate.duration_sec)}`;
    }
    case "quorum": {
      const { count, sources, value, duration_sec } = predicate;
      const who = `${count} of ${sources ? formatList(sources, "and") : "its sources"}`;
      return `${name} was reported as ${words(value)} by ${who} in the last ${formatExactDuration(duration_sec)}`;
    }
    case "lt":
    case "lte":
    case "gt":
    case "gte":
      return `${name} is ${BOUNDS[predicate.op]} ${words(predicate.value)}`;
  }
}

/** Joins alternatives, each of which is a list of statements that must all be true. */
export function alternativesInWords(alternatives: string[][]): string {
  return alternatives.map((statements) => formatList(statements, "and")).join(", or ");
}

/** Joins conditions that must all be true. Each is a list of alternatives. */
export function conditionsInWords(conditions: string[][][]): string {
  const inWords = (alternatives: string[][]) =>
    conditions.length > 1 && alternatives.length > 1
      ? `(${alternativesInWords(alternatives)})`
      : alternativesInWords(alternatives);
  return formatList(conditions.map(inWords), "and");
}
