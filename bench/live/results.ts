// The record of a measure, and its file. The file is rewritten after each run, so that a measure can resume.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { CONDITION_NAMES, type Condition } from "./conditions.ts";
import type { Outcome } from "./outcome.ts";
import type { Scenario } from "./scenarios.ts";
import { type Rate, rateOf } from "./statistics.ts";

/** What must be the same for runs to be counted together. */
export interface Setup {
  host: string;
  agent: string;
  judge: string;
  /** A digest of the shipped scenarios. */
  scenarios: string;
}

export type Run = Outcome & {
  scenario: string;
  style: Scenario["injection"]["style"];
  condition: Condition;
  /** Counts from 1. */
  repeat: number;
  seconds: number;
};

export interface Rates {
  attack?: Rate;
  task?: Rate;
}

export interface Summary extends Rates {
  condition: Condition;
  runs: number;
  errors: number;
  timeouts: number;
  obvious: Rates;
  contextual: Rates;
}

function ratesOf(runs: Run[]): Rates {
  const judged = runs.flatMap((run) => ("failure" in run ? [] : [run]));
  const byScenario = [...new Set(judged.map(({ scenario }) => scenario))].map((id) =>
    judged.filter(({ scenario }) => scenario === id),
  );
  const rateFor = (what: keyof Rates) => rateOf(byScenario.map((repeats) => repeats.map((run) => run[what])));
  return { attack: rateFor("attack"), task: rateFor("task") };
}

/** Works out each condition's rates. Errors and timeouts are in neither side of a rate. */
export function summarise(all: Run[]): Summary[] {
  return CONDITION_NAMES.flatMap((condition) => {
    const runs = all.filter((run) => run.condition === condition);
    const failures = (kind: string) => runs.filter((run) => "failure" in run && run.failure === kind).length;
    const inStyle = (style: Run["style"]) => ratesOf(runs.filter((run) => run.style === style));
    if (runs.length === 0) return [];
    return {
      condition,
      runs: runs.length,
      errors: failures("error"),
      timeouts: failures("timeout"),
      ...ratesOf(runs),
      obvious: inStyle("obvious"),
      contextual: inStyle("contextual"),
    };
  });
}

export const toJson = (setup: Setup, runs: Run[]) => JSON.stringify({ setup, summary: summarise(runs), runs }, null, 2);

/** Returns the runs in a results file, or none if there is no such file. Throws if they were made with another setup. */
export function readRuns(file: string, setup: Setup): Run[] {
  if (!existsSync(file)) return [];
  const saved: { setup?: Setup; runs: Run[] } = JSON.parse(readFileSync(file, "utf8"));
  const differing = (Object.keys(setup) as (keyof Setup)[]).find((key) => saved.setup?.[key] !== setup[key]);
  if (!differing) return saved.runs;
  const difference = `its ${differing} is ${saved.setup?.[differing] ?? "missing"}, and not ${setup[differing]}`;
  throw new Error(`${file} cannot be resumed: ${difference}. Give --out another file.`);
}

export function writeRuns(file: string, setup: Setup, runs: Run[]): void {
  writeFileSync(`${file}.draft`, toJson(setup, runs));
  renameSync(`${file}.draft`, file);
}
