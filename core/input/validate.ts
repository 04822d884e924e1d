import { z } from "zod";
import { SkillguardError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { clip, formatList, show, unknownNameMessage } from "../base/text.ts";
import type { Issue, Path } from "./issues.ts";

/** Any JSON value. What reaches a schema has been through a bounded parser, so it is not walked again. */
export const AnyJson = z.unknown().refine((value) => value !== undefined, "is required") as z.ZodType<Json, Json>;

/** A list, of which a single item may stand alone. */
export const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.union([z.array(item).min(1).max(64), item]).transform((given) => [given].flat() as z.output<Item>[]);

const KINDS: Record<string, string> = {
  array: "a list",
  object: "an object",
  record: "an object",
  int: "a whole number",
  boolean: "true or false",
};

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is required";
      return `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}, not ${show(issue.input)}`;
    case "invalid_value":
      return mustBeOneOf(issue.values, issue.input);
    case "invalid_union": {
      if (typeof issue.discriminator !== "string" || !Array.isArray(issue.options)) return undefined;
      return mustBeOneOf(issue.options, Reflect.get(Object(issue.input), issue.discriminator));
    }
    case "invalid_key":
      return issue.issues[0]?.message;
    case "unrecognized_keys": {
      const [key = ""] = issue.keys;
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      const [, parent = "", child] = /^(.*?)\.(.*)/.exec(key) ?? [];
      return known.includes(parent)
        ? `unknown key "${key}". Put "${child}" under "${parent}".`
        : unknownNameMessage("key", key, known);
    }
    case "too_small":
      if (issue.origin === "number") return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
      return issue.minimum === 1 ? "must not be empty" : undefined;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "number" ? "" : " long"}`;
    default:
      return undefined;
  }
}

function mustBeOneOf(choices: unknown[], given: unknown): string {
  const expected = formatList(choices.map(String), "or");
  return given === undefined ? `is required: ${expected}` : `must be ${expected}, not ${show(given)}`;
}

function formatPath(path: Path): string {
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${clip(String(key), 64)}`));
  return steps.join("").replace(/^\./, "");
}

/** Of the forms that a value could take, the one that was meant is the first whose type and keys it has. */
function withoutUnions(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union" || issue.message !== "Invalid input" || issue.errors.length === 0) return [issue];
  const isMismatch = ({ path, code, message }: z.core.$ZodIssue) =>
    (path.length === 0 && code === "invalid_type") || (path.length === 1 && message === "is required");
  const meant = issue.errors.find((issues) => !issues.some(isMismatch)) ?? issue.errors.at(-1) ?? [];
  return meant.flatMap((inner) => withoutUnions({ ...inner, path: [...issue.path, ...inner.path] }));
}

function flawOf(issue: z.core.$ZodIssue): Issue {
  const subject = formatPath(issue.path);
  if (issue.code === "unrecognized_keys") {
    const message = subject ? `${subject}: ${issue.message}` : issue.message;
    return { path: [...issue.path, issue.keys[0] ?? ""], inKey: true, message };
  }
  return {
    path: issue.path,
    inKey: issue.code === "invalid_key",
    message: `${subject || "it"} ${issue.message}`,
  };
}

export function validate<T>(schema: z.ZodType<T>, value: unknown): { data: T } | { flaws: Issue[] } {
  const result = schema.safeParse(value, { error: wording });
  return result.success
    ? { data: result.data }
    : { flaws: result.error.issues.slice(0, 50).flatMap(withoutUnions).map(flawOf) };
}

/** Parses something that has no lines to point at, such as a request. */
export function parseAs<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = validate(schema, value);
  if ("data" in result) return result.data;
  const messages = result.flaws.slice(0, 10).map((flaw) => flaw.message);
  throw new SkillguardError("invalid", `${what}: ${messages.join("; ")}`);
}
