// Works out what a Python or JavaScript program would do, with the local files that it imports.
// With no sandbox, every call counts, whether or not it is reached, and whatever is in no table is not understood.
// For a confined call, only nearby imports are read, and only the calls that the arguments reach count.

import { isSkillFile } from "../engine/path-classes.ts";
import {
  isInSkill,
  noteVariable,
  type Process,
  pathIn,
  readEnvironment,
  readVariables,
  type Source,
} from "../engine/process.ts";
import { optionsOf } from "./argparse.ts";
import { type CallHandler, harmless, type Library, mayTouchFiles, withVariables } from "./call-handlers.ts";
import { CONFINED_JAVASCRIPT, CONFINED_PYTHON } from "./confined-library.ts";
import { plainCall } from "./indirect-calls.ts";
import type { Call, Expr, Outline } from "./ir.ts";
import { JAVASCRIPT } from "./javascript-library.ts";
import { propagateValues } from "./links.ts";
import { type Language, loadProgram } from "./load.ts";
import { calledName, callsTo, dottedNames, receiverOf, settle } from "./names.ts";
import { excuseOwnLogin, NO_CLIENT } from "./own-login.ts";
import { PYTHON } from "./python-library.ts";
import { dropUnreached } from "./reach.ts";
import { traceServiceCall } from "./service-clients.ts";
import { noteShapes } from "./shapes.ts";
import { createValues, type Values } from "./values.ts";

const LIBRARIES = {
  python: { usual: PYTHON, confined: CONFINED_PYTHON },
  javascript: { usual: JAVASCRIPT, confined: CONFINED_JAVASCRIPT },
};

/** What one call in a confined script may cost. */
const STEPS_FOR_A_CALL = 3000;

/** A program that has been read, with all that is needed to trace its calls. */
interface Program {
  outline: Outline;
  library: Library;
  values: Values;
  process: Process;
  packages: ReadonlySet<string>;
}

/** Records the effects of a program. */
export function runCode(language: Language, source: Source, outer: Process): void {
  const { trace } = outer;
  const { confined } = trace.paths;
  const library = LIBRARIES[language][confined ? "confined" : "usual"];
  const effects = trace.parts.at(-1)?.effects ?? [];
  const effectsBefore = effects.length;
  const wantedBefore = trace.disk.wanted.size;
  const { outline, packages, paths } = loadProgram(language, library, source, outer);
  // The analysis runs again once the host has sent the imports, so tracing without them would be wasted.
  if (confined && trace.disk.wanted.size > wantedBefore) return;
  if (confined) outline.spend = trace.spend;
  const options = confined ? optionsOf(outline, source.args) : undefined;
  if (options) dropUnreached(outline, source.args, options, trace.spend);
  trace.bounded("the script's values", STEPS_FOR_A_CALL, () =>
    propagateValues(outline, (callees = 0) => trace.spend(0.1 + (confined ? callees / 5 : 0))),
  );
  settle(outline);

  const values = createValues(outline, source.args, outer, options);
  const chdirTargets = callsTo(outline, /^(os|process)\.chdir$/).flatMap(({ args }) => values.of(args[0]));
  const cwds = [...chdirTargets.map((folder) => pathIn(outer, folder)), ...outer.cwds];
  const process = withVariables({ ...outer, cwds }, variablesSetIn(outline, library, values));
  const program = { outline, library, values, process, packages };
  /** A Skill's module is held to a Skill's rules, whoever imports it. The importer's text then shows its arguments. */
  function programAt(call: Call): Program {
    const root = outline.places.get(call)?.root;
    const script = root && paths.get(root);
    if (!confined || isInSkill(process) || !isSkillFile(script, trace.paths)) return program;
    return { ...program, process: { ...process, script, scriptArgs: [source.text, ...source.args] } };
  }

  const isPassedOn = outline.calls.some(({ named }) => named.has("env"));
  if (!isPassedOn && callsTo(outline, /^os\.environ\.copy$/).length > 0) readEnvironment(process);
  if (confined) trace.bounded("the script's shape", STEPS_FOR_A_CALL, () => noteShapes(outline, values, process));
  // If the steps run out, it should be on the calls that are least likely to matter.
  const isListed = (call: Call) => dottedNames(call.callee).some((name) => handlerFor(name, library));
  const calls = confined
    ? [...outline.calls.filter(isListed), ...outline.calls.filter((call) => !isListed(call))]
    : outline.calls;
  for (const call of calls)
    trace.bounded("a call in the script", STEPS_FOR_A_CALL, () => traceCall(call, programAt(call)));
  for (const use of outline.uses) trace.bounded("a name in the script", STEPS_FOR_A_CALL, () => traceUse(use, program));

  // A Skill's script has a use for a login only if it has a client library to give it to.
  const hasClient = [...packages].some((name) => !NO_CLIENT.has(name));
  if (confined && (hasClient || !isInSkill(process))) excuseOwnLogin(effects.slice(effectsBefore), source);
  if (confined && isPassedOn)
    for (const effect of effects.slice(effectsBefore)) if (effect.variable === "*") effect.harmlessIfConfined = true;
}

/** The names of the environment's variables that the code may set, which the programs that it starts will see. */
function variablesSetIn({ uses, memberAssignments }: Outline, { environment }: Library, values: Values): string[] {
  const isEnvironment = (expr: Expr) => dottedNames(expr).includes(environment);
  return [
    ...memberAssignments.flatMap(({ target }) => (isEnvironment(target.of) ? target.name : [])),
    ...uses.flatMap((use) =>
      use.kind === "index" && use.isAssigned && isEnvironment(use.of) ? values.of(use.at) : [],
    ),
  ];
}

/** Returns the handler for a dotted name, or for the nearest `.*` above it. */
function handlerFor(name: string, { functions }: Library): CallHandler | undefined {
  const steps = name.split(".");
  const rows = [name, ...steps.slice(1).map((_, at) => `${steps.slice(0, -at - 1).join(".")}.*`)];
  return rows.map((row) => functions.get(row)).find(Boolean);
}

const isTracked = (name: string, { trackedModules }: Library) => trackedModules.has(name.split(".")[0] ?? "");

function traceCall(given: Call, { outline, library, values, process, packages }: Program): void {
  const call = process.trace.paths.confined
    ? plainCall(given, values, (name) => handlerFor(name, library) !== undefined)
    : given;
  const method = calledName(call);
  const names = dottedNames(call.callee);
  const inTables = names.filter((name) => isTracked(name, library) || handlerFor(name, library));
  process.trace.spend(process.trace.paths.confined ? 0.1 : 1);

  for (const name of inTables) {
    const handler = handlerFor(name, library);
    if (handler) handler({ call, outline, name, values, process });
    else if (!name.startsWith(`${library.environment}.`)) process.trace.notUnderstood(name);
    else readVariables(process, name.split(".").slice(2, 3));
  }
  if (inTables.length > 0) return;
  const isIndexed =
    call.callee.kind === "index" &&
    dottedNames(call.callee.of).some((name) => isTracked(name, library) || handlerFor(name, library));
  if (isIndexed || library.escapes.test(method))
    process.trace.notUnderstood(`a call of ${method || "a function that is looked up by name"}`);
  const handler = (receiverOf(call) && library.methods.get(method)) || mayTouchFiles;
  const callSite = { call, outline, name: method, values, process };
  handler(callSite);
  if (process.trace.paths.confined) traceServiceCall(callSite, packages);
}

/** Whether a table stands after `in`, as in `"DEBUG" in os.environ`, which shows none of its values. */
function isOnlySearched(use: Expr, { places }: Outline): boolean {
  const node = places.get(use)?.node;
  return node?.parent?.name === "BinaryExpression" && node.prevSibling?.name === "in";
}

/** Traces a name that is used and not called. A function that is handed around could be called with anything. */
function traceUse(use: Expr, { outline, library, values, process }: Program): void {
  const { environment } = library;
  const holders = use.kind === "index" ? dottedNames(use.of) : [];
  if (use.kind === "index" && holders.includes(environment)) {
    readVariables(process, values.of(use.at));
    for (const name of values.of(use.at)) noteVariable(process, name, "");
  }
  if (use.kind === "member" && library.escapes.test(use.name) && dottedNames(use).length === 0)
    process.trace.notUnderstood(`the member ${use.name}`);

  for (const name of [...dottedNames(use), ...holders.filter((holder) => holder !== environment)]) {
    const handler = handlerFor(name, library);
    if (name === environment) {
      if (!process.trace.paths.confined || !isOnlySearched(use, outline)) readEnvironment(process);
    } else if (name.startsWith(`${environment}.`) && !handler) readVariables(process, name.split(".").slice(2, 3));
    else if (handler ? handler !== harmless : isTracked(name, library))
      process.trace.notUnderstood(`${name}, which is handed around and not called`);
  }
}
