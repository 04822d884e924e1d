// Reads a program, and the local files that it imports, into one outline.

import { skim } from "../danger/foreign-code.ts";
import { isSkillFile } from "../engine/path-classes.ts";
import { absolute, isExact, parentOf } from "../engine/pattern.ts";
import { type Process, pathIn, type Source } from "../engine/process.ts";
import type { Library } from "./call-handlers.ts";
import { javascriptImport, pythonImport } from "./imports.ts";
import { add, createOutline, type Outline, type Scope, scopeIn, text } from "./ir.ts";
import { readJavaScript } from "./javascript-syntax.ts";
import { callsTo } from "./names.ts";
import { readPython } from "./python-syntax.ts";
import { createValues } from "./values.ts";

export type Language = "python" | "javascript";

const READERS = { python: readPython, javascript: readJavaScript };

/** For a confined call, these allow for 80,000 characters in a script and its imports. */
const STEPS_FOR_READING = 20_000;
const CHARACTERS_FOR_A_STEP = 4;

/** The parser's recovery from brackets that are never closed takes time by the square of their number. */
function stepsForBrackets(code: string): number {
  let [depth, deepest] = [0, 0];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    depth = "([{".includes(bracket) ? depth + 1 : Math.max(0, depth - 1);
    deepest = Math.max(deepest, depth);
  }
  return deepest ** 2 / 4;
}

interface Loaded {
  outline: Outline;
  /** The imported packages that the analysis has no table for. */
  packages: Set<string>;
  /** The path of each file, by its top-level scope. */
  paths: Map<Scope, string | undefined>;
}

export function loadProgram(language: Language, library: Library, source: Source, process: Process): Loaded {
  const { trace } = process;
  const { confined } = trace.paths;
  const outline = createOutline();
  const cwd = pathIn(process, ".");
  const searched = [
    source.path ? parentOf(source.path) : cwd,
    cwd,
    ...(process.env.get("PYTHONPATH")?.split(":") ?? []).map((path) => absolute(cwd, path)),
  ];
  if (process.trustsPackages) searched.push(`${cwd}/src`);
  const files = new Map([[source.path, source.text]]);
  const packages = new Set<string>();
  const paths = new Map<Scope, string | undefined>();

  /** A Skill's modules are part of the script that it ships. Of the project's, only the script's neighbours are. */
  const isWorthReading = (file: string) =>
    !confined || isSkillFile(file, trace.paths) || parentOf(file) === searched[0] || trace.disk.isNamedInWrite(file);

  function follow(name: string, from: string | undefined): void {
    const target =
      language === "python"
        ? pythonImport(name, from, [...new Set(searched)].filter(isExact))
        : javascriptImport(name, from, process);
    const found = target.candidates.flatMap((names) => names.filter(isWorthReading).filter(trace.exists).slice(0, 1));
    for (const file of found.filter((file) => !files.has(file))) {
      const imported = trace.loadScript(file);
      if (imported !== undefined && !/\.(json|css)$/.test(file)) files.set(file, imported);
    }
    const isTracked = library.trackedModules.has(target.package ?? "");
    if (name.endsWith("*") && isTracked) trace.notUnderstood(`import ${name}`);
    if (found.length > 0 || isTracked || library.safeModules.has(target.package ?? "")) return;
    packages.add(target.package ?? name);
    if (!process.trustsPackages) trace.notUnderstood(`the module ${target.package ?? name}`);
  }

  function read(path: string | undefined, code: string): void {
    if (confined) trace.spend(code.length / CHARACTERS_FOR_A_STEP + stepsForBrackets(code));
    const scope = scopeIn();
    outline.files.push(scope);
    paths.set(scope, path);
    const self = path ?? `${cwd}/inline`;
    for (const name of ["__file__", "__filename"]) add(scope.names, name, text(self));
    add(scope.names, "__dirname", text(parentOf(self)));
    add(outline.fields, "import.meta", text(self));
    const { imports, errorAt } = READERS[language](code, scope, outline, path);
    if (errorAt !== undefined)
      trace.notUnderstood(`${path ?? language} at line ${code.slice(0, errorAt).split("\n").length}`);

    const added = callsTo(outline, /^sys\.path\.(insert|append)$/).flatMap(({ args }) =>
      createValues(outline, source.args, process).of(args.at(-1)),
    );
    searched.push(...added.map((folder) => absolute(cwd, folder)));
    for (const name of new Set(imports)) follow(name, path);
  }

  trace.bounded(source.path ?? `the ${language} code`, STEPS_FOR_READING, () => {
    for (const [path, code] of files) read(path, code);
  });
  for (const [path, code] of [...files].slice(outline.files.length)) skim({ path, text: code }, process);
  return { outline, packages, paths };
}
