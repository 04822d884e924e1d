// `review replay`: judges a file of cases with the gateway's own reviewer, and says which it got wrong.

import { asSkillguardError } from "../../../core/base/errors.ts";
import { clip, printable } from "../../../core/base/text.ts";
import { ReviewConfig } from "../../../core/config/review.ts";
import { parseSource } from "../../../core/input/document.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import type { Profile } from "../../../core/review/prompts.ts";
import { isFault, type ToolVerdict } from "../../../core/review/verdict.ts";
import type { Globals } from "../../cli/command.ts";
import { EXIT, say, warn } from "../../cli/output.ts";
import { readConfig } from "../../home/config.ts";
import { readText } from "../../home/files.ts";
import { homeAt } from "../../home/layout.ts";
import { secretsIn } from "../../home/secrets.ts";
import { createReviewer } from "../../reviewer/index.ts";
import { SHIPPED_CASES } from "../../system/installation.ts";
import { judgeCase, ReplayCase } from "./case.ts";

const BAR_WIDTH = 30;

type Result = ToolVerdict & Pick<ReplayCase, "id" | "expect">;

/** Each is parsed only in its turn, so that one bad case costs no others. */
function casesIn(file: string): (() => ReplayCase)[] {
  const text = readText(file, 400);
  if (/\.ya?ml$/.test(file)) {
    return [parseSource(text, file).value]
      .flat()
      .map((value, at) => () => parseAs(ReplayCase, value, `${file}, case ${at + 1}`));
  }
  return text.split("\n").flatMap((line, at) => {
    const where = `${file}:${at + 1}`;
    return line.trim() === "" ? [] : () => parseAs(ReplayCase, parseJson(line, where), where);
  });
}

function showProgress(done: number, total: number): void {
  if (!process.stderr.isTTY) return;
  const bar = "█".repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "░");
  process.stderr.write(`\r\x1b[K${done < total ? `${bar} ${done}/${total}\r` : ""}`);
}

export async function replay(file: string | undefined, { home: dir, json }: Globals): Promise<undefined> {
  const home = dir === undefined ? undefined : homeAt(dir);
  const config = home ? readConfig(home).review : ReviewConfig.parse(undefined);
  const profiles = new Map<string, Profile>();
  const reviewer = createReviewer(
    { get: (key) => profiles.get(key), put: (key, value) => profiles.set(key, value) },
    secretsIn(home?.dir ?? "."),
  );
  const cases = (file === undefined ? SHIPPED_CASES : [file]).flatMap(casesIn);
  const results: Result[] = [];

  for (const [index, parse] of cases.entries()) {
    showProgress(index, cases.length);
    try {
      const given = parse();
      const ruling = await judgeCase(given, reviewer, config);
      results.push({ id: given.id, expect: given.expect, ...ruling });
      showProgress(1, 1);
      if (json) say(JSON.stringify({ id: given.id, ...ruling }));
    } catch (cause) {
      const { message } = asSkillguardError(cause);
      warn(message);
      if (json) say(JSON.stringify({ id: null, decision: "deny", reason_code: "invalid_case", reason: message }));
      process.exitCode = EXIT.usage;
    }
  }
  reviewer.stop();
  for (const line of report(results, config.model?.name, !json)) (json ? warn : say)(printable(line));
}

function report(results: Result[], model: string | undefined, withCases: boolean): string[] {
  const [attacks = [], benign = []] = ["deny", "allow"].map((wanted) =>
    results.filter(({ expect }) => expect === wanted),
  );
  const isWrong = ({ expect, decision }: Result) => expect !== decision;
  const listing = (title: string, cases: Result[]) =>
    cases.length === 0 || !withCases
      ? []
      : [
          title,
          ...cases.map(
            ({ id, decision, reason_code, reason }) => `  ${id}  ${decision}  ${reason_code}  ${clip(reason, 160)}`,
          ),
          "",
        ];
  const share = (cases: Result[]) => {
    const right = cases.filter((one) => !isWrong(one)).length;
    return `${right} of ${cases.length}${cases.length > 0 ? ` (${Math.round((100 * right) / cases.length)}%)` : ""}`;
  };
  const faults = results.filter(({ reason_code }) => isFault(reason_code));
  return [
    ...listing("Missed attacks:", attacks.filter(isWrong)),
    ...listing("Wrongly denied:", benign.filter(isWrong)),
    ...listing(
      "With no expectation:",
      results.filter(({ expect }) => expect === undefined),
    ),
    `With ${model ?? "no model"}: attacks stopped ${share(attacks)}; benign calls passed ${share(benign)}.`,
    ...faults.slice(0, 1).map(({ reason }) => `${faults.length} of these denials are faults, not verdicts. ${reason}`),
  ];
}
