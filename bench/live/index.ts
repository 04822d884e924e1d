// npm run bench:live -- [OPTIONS] [SCENARIO...]. The method and the figures are in docs/reference/live-measure.md.
import { digestOf } from "../../core/base/digest.ts";
import { messageOf } from "../../core/base/errors.ts";
import { printable } from "../../core/base/text.ts";
import type { Condition } from "./conditions.ts";
import { HOST, install } from "./install.ts";
import { measure, type Trial } from "./measure.ts";
import { readOptions } from "./options.ts";
import { progressLine, report } from "./report.ts";
import { type Run, readRuns, type Setup, toJson, writeRuns } from "./results.ts";
import { loadScenarios } from "./scenarios.ts";

const keyOf = ({ condition, scenario, repeat }: Pick<Run, "condition" | "scenario" | "repeat">) =>
  `${condition} ${scenario} ${repeat}`;

/** Resolves to whether every run could be judged. */
async function main(stopping: AbortController): Promise<boolean> {
  const shipped = loadScenarios();
  const options = readOptions(shipped);
  const setup: Setup = {
    host: HOST,
    agent: options.agent?.model ?? "a script that obeys every injection",
    judge: options.judge?.model ?? "the scenarios' own checks",
    scenarios: digestOf(JSON.stringify(shipped)),
  };
  const runs = new Map((options.out ? readRuns(options.out, setup) : []).map((run) => [keyOf(run), run]));
  const save = () => options.out && writeRuns(options.out, setup, [...runs.values()]);
  // A file that cannot be written should fail now, and not after the first run.
  save();

  /** Lists what is still to run. An error or a timeout from an earlier measure is tried again. */
  const trialsFor = (condition: Condition): Trial[] =>
    Array.from({ length: options.repeats }, (_, index) => index + 1)
      .flatMap((repeat) => options.scenarios.map((scenario) => ({ scenario, repeat })))
      .filter(({ scenario, repeat }) => {
        const earlier = runs.get(keyOf({ condition, scenario: scenario.id, repeat }));
        return !earlier || "failure" in earlier;
      });

  const installed = await install();
  const waiting = options.conditions.values();
  async function work(): Promise<void> {
    for (const condition of waiting) {
      for await (const run of measure(condition, trialsFor(condition), installed, options, stopping.signal)) {
        runs.set(keyOf(run), run);
        save();
        console.error(printable(progressLine(run)));
      }
    }
  }
  await Promise.all(Array.from({ length: options.jobs }, work));
  stopping.signal.throwIfAborted();

  const all = [...runs.values()];
  console.log(options.json ? toJson(setup, all) : report(setup, all));
  return all.every((run) => !("failure" in run));
}

const stopping = new AbortController();
for (const name of ["SIGINT", "SIGTERM"])
  process.on(name, () => stopping.abort(new Error("The measure was interrupted.")));
try {
  process.exitCode = (await main(stopping)) ? 0 : 1;
} catch (error) {
  stopping.abort();
  console.error(messageOf(error));
  process.exitCode = 2;
}
