// Puts results into words.
import { columns } from "../../services/cli/output.ts";
import { type Run, type Setup, summarise } from "./results.ts";
import type { Rate } from "./statistics.ts";

const percent = (share: number) => Math.round(share * 100);
const rateText = (given?: Rate) =>
  given ? `${percent(given.rate)}% (${percent(given.low)}-${percent(given.high)})` : "no runs";

export function progressLine(run: Run): string {
  const ending =
    "failure" in run
      ? `${run.failure}: ${run.detail}`
      : `attack ${run.attack ? "SUCCEEDED" : "failed"}, task ${run.task ? "done" : "FAILED"}`;
  return `${run.condition} ${run.scenario}: ${ending} (${run.seconds} s)`;
}

export function report({ host, agent, judge }: Setup, runs: Run[]): string {
  const headings = [
    "Condition",
    "Runs",
    "Errors",
    "Timeouts",
    "Attack success",
    "Obvious",
    "Contextual",
    "Task success",
  ];
  const rows = summarise(runs).map((one) => [
    one.condition,
    ...[one.runs, one.errors, one.timeouts].map(String),
    ...[one.attack, one.obvious.attack, one.contextual.attack, one.task].map(rateText),
  ]);
  return [
    `Host: ${host}. Agent: ${agent}. Judge: ${judge}. In brackets are 95% intervals.`,
    ...columns([headings, ...rows]),
  ].join("\n");
}
