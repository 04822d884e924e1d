// Turns a policy's lines into one function. Reading a path by keys that are written in the code is several times
// quicker than reading it by a list of keys. What the operators mean stays in `operators.ts`.
import { type PolicyInput, testOf } from "./operators.ts";
import { branchesOf, type Condition, type Predicate, reportsPath } from "./predicate.ts";

/** A condition that must hold or must not, or any other test that must pass. */
export type Line = { id: string } & (
  | { condition: Condition; mustHold: boolean }
  | { passes(request: PolicyInput): boolean }
);

/** Gives the ids of the lines that fail. Nothing of the policy's enters the code but ids and keys, as JSON strings. */
export function generateCheck(lines: Line[]): (request: PolicyInput) => string[] {
  const variables = new Map<string, string>();
  const reads: string[] = [];
  const functions: unknown[] = [];
  const named = (given: unknown) => `f${functions.push(given) - 1}`;

  function variableFor(path: string): string {
    const known = variables.get(path);
    if (known) return known;
    const dot = path.lastIndexOf(".");
    const holder = dot < 0 ? "request" : variableFor(path.slice(0, dot));
    const key = JSON.stringify(path.slice(dot + 1));
    const isOwn = path.slice(dot + 1) in Object.prototype ? ` && Object.hasOwn(${holder}, ${key})` : "";
    const name = `v${variables.size}`;
    variables.set(path, name);
    reads.push(
      `const ${name} = typeof ${holder} === "object" && ${holder} !== null && !Array.isArray(${holder})${isOwn} ? ${holder}[${key}] : undefined;`,
    );
    return name;
  }

  function holds(predicate: Predicate): string {
    const value = variableFor(predicate.op === "quorum" ? reportsPath(predicate) : predicate.field);
    const other = predicate.op === "eq_field" ? variableFor(predicate.other_field) : "undefined";
    return `${value} !== undefined && ${named(testOf(predicate))}(${value}, request.now, ${other})`;
  }

  function fails(line: Line): string {
    if ("passes" in line) return `!${named(line.passes)}(request)`;
    const branches = branchesOf(line.condition).map((branch) => branch.map(holds).join(" && "));
    return `${line.mustHold ? "!" : ""}(${branches.join(" || ")})`;
  }

  const checks = lines.map((line) => `if (${fails(line)}) failed.push(${JSON.stringify(line.id)});`);
  const body = [...reads, "const failed = [];", ...checks, "return failed;"].join("\n");
  return new Function(...functions.map((_, at) => `f${at}`), `return (request) => {\n${body}\n};`)(...functions);
}
