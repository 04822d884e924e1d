// `review replay`: judges a file of cases with the gateway's own reviewer.

import { asSkillguardError, type SkillguardError } from "../../../core/base/errors.ts";
import { ReviewConfig } from "../../../core/config/review.ts";
import { NO_SERVERS, serversOf } from "../../../core/config/servers.ts";
import { parseSource } from "../../../core/input/document.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import type { Profile } from "../../../core/review/prompts.ts";
import { HOST_ABILITIES, type ToolVerdict } from "../../../core/review/verdict.ts";
import { readConfig } from "../../home/config.ts";
import { readText } from "../../home/files.ts";
import type { Home } from "../../home/layout.ts";
import { createSecretReader } from "../../home/secrets.ts";
import { createReviewer } from "../../reviewer/index.ts";
import { SHIPPED_CASES } from "../../system/installation.ts";
import { judgeCase, ReplayCase } from "./case.ts";

const MAX_CASES_MIB = 400;

type CaseOutcome = (Pick<ReplayCase, "id" | "expect"> & { verdict: ToolVerdict }) | { error: SkillguardError };

export interface Replay {
  model: string | undefined;
  total: number;
  /** Judges the cases in order, as it is iterated. */
  outcomes: AsyncIterable<CaseOutcome>;
}

/** Returns a parser for each case in a YAML or JSON-lines file, so that one bad case does not stop the others. */
function casesIn(file: string): (() => ReplayCase)[] {
  const text = readText(file, MAX_CASES_MIB);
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

/**
 * Reads the cases in a file, or the shipped ones. They are judged with the home's review settings, or the defaults.
 * With `confined`, they are judged for a host that can confine and ask.
 */
export function openReplay(file: string | undefined, home: Home | undefined, confined: boolean): Replay {
  const homeConfig = home && readConfig(home);
  const config = homeConfig?.review ?? ReviewConfig.parse(undefined);
  const servers = homeConfig ? serversOf(homeConfig) : NO_SERVERS;
  const setting = { config, servers, can: confined ? [...HOST_ABILITIES] : [] };
  const cases = (file === undefined ? SHIPPED_CASES : [file]).flatMap(casesIn);

  async function* judgeAll(): AsyncIterable<CaseOutcome> {
    const profiles = new Map<string, Profile>();
    const reviewer = createReviewer(
      { get: (key) => profiles.get(key), put: (key, value) => profiles.set(key, value) },
      createSecretReader(home?.dir ?? "."),
    );
    try {
      for (const parse of cases) {
        try {
          const replayCase = parse();
          yield {
            id: replayCase.id,
            expect: replayCase.expect,
            verdict: (await judgeCase(replayCase, reviewer, setting)).verdict,
          };
        } catch (cause) {
          yield { error: asSkillguardError(cause) };
        }
      }
    } finally {
      reviewer.stop();
    }
  }

  return { model: config.model?.name, total: cases.length, outcomes: judgeAll() };
}
