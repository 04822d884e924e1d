import { ANSWERED_QUESTION } from "../../../core/review/relayed.ts";

/** Puts a user's answers into words for the request. The questions are marked as the agent's, because it wrote them. */
export function describeAnswers(answered: { question: string; answers: unknown[] }[]): string {
  return answered
    .flatMap(({ question, answers }) => {
      const answer = answers.filter((text) => typeof text === "string" && text !== "").join("; ");
      return answer
        ? `${ANSWERED_QUESTION} ${JSON.stringify(question)}, and the user answered ${JSON.stringify(answer)}.`
        : [];
    })
    .join("\n");
}
