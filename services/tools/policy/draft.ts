import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SkillguardError } from "../../../core/base/errors.ts";
import { readPath } from "../../../core/base/json.ts";
import { type Attempt, draftQuestion, errorsInDraft } from "../../../core/policy/draft.ts";
import { readConfig } from "../../home/config.ts";
import { readText } from "../../home/files.ts";
import type { Home } from "../../home/layout.ts";
import { createSecretReader } from "../../home/secrets.ts";
import { openModel } from "../../reviewer/models/index.ts";

const HEADING = "# Drafted by a model from SKILL.md. Read it and test it before you install it.\n";

export interface DraftOptions {
  /** Where to write the draft. By default, that is policy.draft.yaml beside the SKILL.md. */
  out?: string;
  tries: number;
}

export type DraftResult = { ok: true; file: string; tries: number } | { ok: false; tries: number; errors: string[] };

/** Has the home's model draft a policy from a SKILL.md, and writes the first draft with no errors. It installs nothing. */
export async function draftPolicy(home: Home, path: string, { out, tries }: DraftOptions): Promise<DraftResult> {
  const skillFile = basename(path).endsWith(".md") ? path : join(path, "SKILL.md");
  const file = out ?? join(dirname(skillFile), "policy.draft.yaml");
  const skill = readText(skillFile);
  const config = readConfig(home);
  const { model } = config.review;
  if (!model) throw new SkillguardError("invalid", `a draft needs a model: set review.model in ${home.config}`);
  if (tries < 1 || tries > 10) throw new SkillguardError("invalid", "--tries must be from 1 to 10");
  if (existsSync(file))
    throw new SkillguardError("invalid", `${file} already exists. Remove it, or name another with --out`);

  const ask = openModel(model, createSecretReader(home.dir));
  let last: Attempt | undefined;
  for (let tried = 1; tried <= tries; tried++) {
    const reply = await ask(draftQuestion(skill, config, last), AbortSignal.timeout(model.profile_timeout * 1000));
    if ("fault" in reply && reply.fault !== "model_malformed" && reply.fault !== "model_cut")
      throw new SkillguardError("unavailable", `the model gave no draft: ${reply.detail}`);
    const text = "answer" in reply ? readPath(reply.answer, ["policy"]) : undefined;
    last =
      typeof text === "string"
        ? { draft: text, errors: errorsInDraft(text, config) }
        : { draft: "", errors: ["the answer held no whole policy"] };
    if (last.errors.length > 0) continue;

    writeFileSync(file, `${HEADING}${last.draft.trim()}\n`, { flag: "wx" });
    return { ok: true, file, tries: tried };
  }
  return { ok: false, tries, errors: last?.errors ?? [] };
}
