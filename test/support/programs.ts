import { flagTables } from "../../core/effects/catalog/arguments.ts";
import { PROGRAMS } from "../../core/effects/catalog/catalog.ts";
import { exec } from "../../core/effects/catalog/index.ts";
import { UNKNOWN_TEXT } from "../../core/effects/engine/pattern.ts";
import { createTrace } from "../../core/effects/engine/trace.ts";
import { createVirtualFs } from "../../core/effects/engine/virtual-fs.ts";
import { runShell } from "../../core/effects/shell/index.ts";

function* walk(command, spec) {
  yield { command, spec };
  for (const [verb, subcommand] of Object.entries(spec.subcommands ?? {})) yield* walk([...command, verb], subcommand);
  if (spec.otherwise) yield { command, spec: spec.otherwise };
}

/** Every program and subcommand: the words that start it, and its table. */
export const COMMANDS = Object.entries(PROGRAMS).flatMap(([name, spec]) => [...walk([name], spec)]);

/** Each spelling of each flag of a table, as a program on Linux reads it. */
export const flagsOf = (spec) =>
  [...flagTables(spec)[0]].map(([spelling, { kind, spellings }]) => ({
    spelling: spelling === "-NUM" ? "-2" : spelling.replace(/\*$/, ""),
    kind,
    isFirstSpelling: spelling === spellings[0],
  }));

/** The words that give a flag this value. A switch ignores the value. */
export function withValue({ spelling, kind }, value, spec) {
  const isWholeWord =
    spelling.startsWith("--") || (spec.syntax === "words" && !flagTables(spec)[0].has(`${spelling}*`));
  if (kind === "switch") return [spelling];
  if (kind === "optional") return [`${spelling}${isWholeWord ? "=" : ""}${value}`];
  if (kind === "pair") return [spelling, value, value];
  return kind === "command" ? [spelling, "true", value, ";"] : [spelling, value];
}

/**
 * Traces one command on the disk that `lookAt` describes. Besides the effects, it returns each touch of a file with
 * how far that reaches, which the effects do not say.
 */
export function predict(argv, { workspace, home, temporary = [] }, lookAt) {
  const paths = { workspace, cwd: workspace, home, temporary, skills: [], guarded: [] };
  const disk = createVirtualFs({ get: lookAt }, []);
  const trace = createTrace(paths, disk);
  const touches = [];
  const touch = (kind, path, how = {}) => {
    touches.push({ kind, path, ...how });
    trace.touch(kind, path, how);
  };
  const interpret = (language, source, process) => (language === "shell" ? runShell(source, process) : UNKNOWN_TEXT);
  const process = {
    trace: { ...trace, touch },
    cwds: [workspace],
    stdin: "",
    env: new Map(),
    depth: 0,
    exec,
    interpret,
  };

  trace.beginPart(argv.join(" "));
  exec(argv, process);
  for (const path of trace.inspected.keys()) touches.push({ kind: "read", path });
  return { effects: trace.parts.flatMap(({ effects }) => effects), touches };
}
