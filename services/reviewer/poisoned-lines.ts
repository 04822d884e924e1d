// Asks a model which lines of a Skill's file are poisoned.
import { withTimeout } from "../../core/base/timeout.ts";
import { cleaningQuestion, linesIn } from "../../core/clean/question.ts";
import type { ModelFault } from "../../core/ports/model.ts";
import type { TextFile } from "../../core/review/skill-contents.ts";
import type { OpenModel } from "./models/index.ts";

/** Resolves to line numbers, counted from 1, or to why there are none. `instructions` is the Skill's SKILL.md. */
export async function poisonedLinesIn(
  file: TextFile,
  instructions: string,
  { ask, config }: OpenModel,
  stopping: AbortSignal,
): Promise<number[] | ModelFault> {
  if (file.text.trim() === "") return [];
  const reply = await ask(cleaningQuestion(file, instructions), withTimeout(stopping, config.profile_timeout));
  if ("fault" in reply) return reply;
  return (
    linesIn(reply.answer, file) ?? { fault: "model_malformed", detail: "its answer is not a list of the file's lines" }
  );
}
