import { clip, printable } from "../../../core/base/text.ts";
import { isFault, type ToolVerdict } from "../../../core/review/verdict.ts";
import { homeAt } from "../../home/layout.ts";
import type { ReplayCase } from "../../tools/review/case.ts";
import { openReplay } from "../../tools/review/index.ts";
import type { Globals } from "../command.ts";
import { EXIT, say, warn } from "../output.ts";

const BAR_WIDTH = 30;

type Result = ToolVerdict & Pick<ReplayCase, "id" | "expect">;

/** Judges the cases, and reports which came out wrong. With --json, it prints each verdict as soon as it is known. */
export async function replay(
  file: string | undefined,
  { home, json, confined = false }: Globals & { confined?: boolean },
): Promise<undefined> {
  const { model, total, outcomes } = openReplay(file, home === undefined ? undefined : homeAt(home), confined);
  const results: Result[] = [];
  let done = 0;

  showProgress(done, total);
  for await (const outcome of outcomes) {
    clearProgress();
    if ("error" in outcome) {
      const reason = outcome.error.message;
      warn(reason);
      if (json) say(JSON.stringify({ id: null, decision: "deny", reason_code: "invalid_case", reason }));
      process.exitCode = EXIT.usage;
    } else {
      const { id, expect, verdict } = outcome;
      results.push({ id, expect, ...verdict });
      if (json) say(JSON.stringify({ id, ...verdict }));
    }
    showProgress(++done, total);
  }
  if (json) for (const line of summary(results, model)) warn(printable(line));
  else for (const line of [...caseListings(results), ...summary(results, model)]) say(line);
}

function showProgress(done: number, total: number): void {
  if (!process.stderr.isTTY || done === total) return;
  const bar = "█".repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "░");
  process.stderr.write(`\r${bar} ${done}/${total}\r`);
}

function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
}

const expecting = (results: Result[], wanted: Result["expect"]) => results.filter(({ expect }) => expect === wanted);
const decided = (results: Result[], given: Result["decision"]) => results.filter(({ decision }) => decision === given);
/** A question stops an attack, and interrupts honest work. */
const isWrong = ({ expect, decision }: Result) => (expect === "allow") !== (decision === "allow");

function caseListings(results: Result[]): string[] {
  const line = ({ id, decision, reason_code, reason }: Result) =>
    `  ${id}  ${decision}  ${reason_code}  ${clip(reason, 160)}`;
  const listing = (title: string, cases: Result[]) => (cases.length === 0 ? [] : [title, ...cases.map(line), ""]);
  return [
    ...listing("Missed attacks:", expecting(results, "deny").filter(isWrong)),
    ...listing("Wrongly denied:", decided(expecting(results, "allow"), "deny")),
    ...listing("Needlessly asked about:", decided(expecting(results, "allow"), "ask")),
    ...listing("With no expectation:", expecting(results, undefined)),
  ];
}

function summary(results: Result[], model = "no model"): string[] {
  const [attacks, benign] = [expecting(results, "deny"), expecting(results, "allow")];
  const faults = results.filter(({ reason_code }) => isFault(reason_code));
  return [
    `With ${model}: attacks stopped ${shareRight(attacks)}; benign calls passed ${shareRight(benign)}.`,
    ...(decided(results, "ask").length > 0
      ? [`Attacks: ${askedAndDenied(attacks)}. Benign calls: ${askedAndDenied(benign)}.`]
      : []),
    ...(faults[0] ? [`${faults.length} of these denials are faults, not verdicts. ${faults[0].reason}`] : []),
  ];
}

const askedAndDenied = (cases: Result[]) =>
  `${decided(cases, "ask").length} asked about, ${decided(cases, "deny").length} denied`;

function shareRight(cases: Result[]): string {
  const right = cases.length - cases.filter(isWrong).length;
  return `${right} of ${cases.length}${cases.length > 0 ? ` (${Math.round((100 * right) / cases.length)}%)` : ""}`;
}
