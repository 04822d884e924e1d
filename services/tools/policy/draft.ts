import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SkillguardError } from "../../../core/base/errors.ts";
import { readPath } from "../../../core/base/json.ts";
import { formatCount } from "../../../core/base/text.ts";
import { type Attempt, draftQuestion, errorsInDraft } from "../../../core/policy/draft.ts";
import type { Globals } from "../../cli/command.ts";
import { type Answer, EXIT } from "../../cli/output.ts";
import { readConfig } from "../../home/config.ts";
import { readText } from "../../home/files.ts";
import { homeAt } from "../../home/layout.ts";
import { secretsIn } from "../../home/secrets.ts";
import { openModel } from "../../reviewer/models/index.ts";

const HEADING = "# Drafted by a model from SKILL.md. Read it and test it before you install it.\n";

export async function draft(
  path: string,
  { out, tries, home: dir }: Globals & { out?: string; tries: number },
): Promise<Answer> {
  const manual = basename(path).endsWith(".md") ? path : join(path, "SKILL.md");
  const file = out ?? join(dirname(manual), "policy.draft.yaml");
  const skill = readText(manual);
  const home = homeAt(dir);
  const config = readConfig(home);
  const { model } = config.review;
  if (!model) throw new SkillguardError("invalid", `a draft needs a model: set review.model in ${home.config}`);
  if (tries < 1 || tries > 10) throw new SkillguardError("invalid", "--tries must be from 1 to 10");
  if (existsSync(file))
    throw new SkillguardError("invalid", `${file} already exists. Remove it, or name another with --out`);

  const ask = openModel(model, secretsIn(home.dir));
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
    const next = `It is not installed. Read it, then: skillguard skill add ${file}`;
    return { json: { ok: true, file, tries: tried }, lines: [`Wrote ${file}.`, next] };
  }
  const errors = last?.errors ?? [];
  const lines = [
    `No draft passed in ${formatCount(tries, "attempt")}, so nothing was written. The last one's errors:`,
    ...errors,
  ];
  return { json: { ok: false, tries, errors }, lines, exit: EXIT.no };
}
