// Works out what a Python or JavaScript program would do, with the local files that it imports.
// Every call counts, whether or not it is reached. A package or a function that is in no table is not understood.
import { absolute, isExact, parentOf } from "../engine/pattern.ts";
import { noteVariable, type Process, pathIn, readEnvironment, readVariables, type Source } from "../engine/process.ts";
import { type CallHandler, harmless, type Library, mayTouchFiles, withVariables } from "./call-handlers.ts";
import { javascriptImport, pythonImport } from "./imports.ts";
import { add, type Call, createOutline, type Expr, type Outline, scopeIn, text } from "./ir.ts";
import { JAVASCRIPT } from "./javascript-library.ts";
import { readJavaScript } from "./javascript-syntax.ts";
import { propagateValues } from "./links.ts";
import { calledName, dottedNames, receiverOf } from "./names.ts";
import { PYTHON } from "./python-library.ts";
import { readPython } from "./python-syntax.ts";
import { createValues, type Values } from "./values.ts";

type Language = "python" | "javascript";

const LANGUAGES = {
  python: { library: PYTHON, read: readPython },
  javascript: { library: JAVASCRIPT, read: readJavaScript },
};

/** Records the effects of a program. */
export function runCode(language: Language, source: Source, outer: Process): void {
  const { library } = LANGUAGES[language];
  const outline = loadProgram(language, source, outer);
  propagateValues(outline, () => outer.trace.spend(0.1));
  const values = createValues(outline, source.args, outer);
  const chdirTargets = callsTo(outline, /^(os|process)\.chdir$/).flatMap(({ args }) => values.of(args[0]));
  const cwds = [...chdirTargets.map((folder) => pathIn(outer, folder)), ...outer.cwds];
  const process = withVariables({ ...outer, cwds }, variablesSetIn(outline, library, values));

  const isPassedOn = outline.calls.some(({ named }) => named.has("env"));
  if (!isPassedOn && callsTo(outline, /^os\.environ\.copy$/).length > 0) readEnvironment(process);
  for (const call of outline.calls) traceCall(call, library, values, process);
  for (const use of outline.uses) traceUse(use, library, values, process);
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

const callsTo = ({ calls }: Outline, pattern: RegExp) =>
  calls.filter(({ callee }) => dottedNames(callee).some((name) => pattern.test(name)));

/** Reads a program, and every local file that it imports, into one outline. */
function loadProgram(language: Language, source: Source, process: Process): Outline {
  const { trace } = process;
  const { library, read } = LANGUAGES[language];
  const outline = createOutline();
  const cwd = pathIn(process, ".");
  const searched = [
    source.path ? parentOf(source.path) : cwd,
    cwd,
    ...(process.env.get("PYTHONPATH")?.split(":") ?? []).map((path) => absolute(cwd, path)),
  ];
  if (process.trustsPackages) searched.push(`${cwd}/src`);
  const files = new Map([[source.path, source.text]]);

  for (const [path, code] of files) {
    const scope = scopeIn();
    outline.files.push(scope);
    const self = path ?? `${cwd}/inline`;
    for (const name of ["__file__", "__filename"]) add(scope.names, name, text(self));
    add(scope.names, "__dirname", text(parentOf(self)));
    add(outline.fields, "import.meta", text(self));
    const { imports, errorAt } = read(code, scope, outline, path);
    if (errorAt !== undefined)
      trace.notUnderstood(`${path ?? language} at line ${code.slice(0, errorAt).split("\n").length}`);

    const added = callsTo(outline, /^sys\.path\.(insert|append)$/).flatMap(({ args }) =>
      createValues(outline, source.args, process).of(args.at(-1)),
    );
    searched.push(...added.map((folder) => absolute(cwd, folder)));
    for (const name of new Set(imports)) {
      const target =
        language === "python"
          ? pythonImport(name, path, [...new Set(searched)].filter(isExact))
          : javascriptImport(name, path, process);
      const found = target.candidates.flatMap((names) => names.filter(trace.exists).slice(0, 1));
      for (const file of found.filter((file) => !files.has(file))) {
        const imported = trace.loadScript(file);
        if (imported !== undefined && !/\.(json|css)$/.test(file)) files.set(file, imported);
      }
      const isKnown = library.safeModules.has(target.package ?? "") || library.trackedModules.has(target.package ?? "");
      if (name.endsWith("*") && library.trackedModules.has(target.package ?? "")) trace.notUnderstood(`import ${name}`);
      if (found.length === 0 && !isKnown && !process.trustsPackages)
        trace.notUnderstood(`the module ${target.package ?? name}`);
    }
  }
  return outline;
}

/** Returns the handler for a dotted name, or for the nearest `.*` above it. */
function handlerFor(name: string, { functions }: Library): CallHandler | undefined {
  const steps = name.split(".");
  const rows = [name, ...steps.slice(1).map((_, at) => `${steps.slice(0, -at - 1).join(".")}.*`)];
  return rows.map((row) => functions.get(row)).find(Boolean);
}

const isTracked = (name: string, { trackedModules }: Library) => trackedModules.has(name.split(".")[0] ?? "");

function traceCall(call: Call, library: Library, values: Values, process: Process): void {
  const method = calledName(call);
  const names = dottedNames(call.callee);
  const inTables = names.filter((name) => isTracked(name, library) || handlerFor(name, library));
  process.trace.spend();

  for (const name of inTables) {
    const handler = handlerFor(name, library);
    if (handler) handler({ call, name, values, process });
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
  handler({ call, name: method, values, process });
}

/** Traces a name that is used and not called. A function that is handed around could be called with anything. */
function traceUse(use: Expr, library: Library, values: Values, process: Process): void {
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
    if (name === environment) readEnvironment(process);
    else if (name.startsWith(`${environment}.`) && !handler) readVariables(process, name.split(".").slice(2, 3));
    else if (handler ? handler !== harmless : isTracked(name, library))
      process.trace.notUnderstood(`${name}, which is handed around and not called`);
  }
}
