import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from "fastify";
import { MINUTE } from "../../../core/base/time.ts";
import { createTokenBuckets } from "../../../core/base/token-buckets.ts";
import {
  ANSWER_PATH,
  ANSWER_TEST_PATH,
  type AnswerReply,
  type AnswerResult,
  CHOICES,
  type Choice,
} from "../../../core/ports/answers.ts";
import { PAGE_POLICY, renderPage } from "../answer-page.ts";
import type { HttpDeps } from "../deps.ts";

/** How many requests with an unknown token get a plain 404: 20 at once, and 20 a minute. */
const GUESSES = { size: 20, rate: 20 / MINUTE };

/** The status and the page's heading for each result. ntfy's app shows the status of an answer that did nothing. */
const RESULTS: Record<AnswerResult | "throttled", [status: number, heading: string]> = {
  waiting: [200, "Approval needed"],
  approved: [200, "Approved"],
  counted: [200, "Your approval counts"],
  rejected: [200, "Rejected"],
  forbidden: [403, "This link no longer works"],
  unknown: [404, "This link does not work"],
  repeated: [409, "Already approved"],
  blocked: [409, "Not approved"],
  ended: [410, "This request is over"],
  throttled: [429, "This link does not work"],
  unavailable: [503, "Not approved"],
};

const HEADERS = {
  "content-security-policy": PAGE_POLICY,
  "referrer-policy": "no-referrer",
  // ntfy's web app sends the answer from its own site, and must be able to read the reply.
  "access-control-allow-origin": "*",
};

type LinkRequest = FastifyRequest<{ Params: { token: string } }>;

/**
 * Whether a request is for one of these routes. They answer under any name and to any site, because the token in the
 * path is the only authority: no cookie counts here, so another site's page gains nothing by using a resident's browser.
 */
export const isForAnswerLink = ({ routeOptions }: FastifyRequest) => Boolean(routeOptions.url?.startsWith(ANSWER_PATH));

/** Serves the links in a notification. A POST answers the hold. A GET only shows it, since chat apps preview links. */
export const answerRoutes: FastifyPluginAsync<Pick<HttpDeps, "answers">> = async (app, { answers }) => {
  const guesses = createTokenBuckets(
    () => performance.now() / 1000,
    () => GUESSES,
  );

  /** Counts a request with an unknown token. Requests with a real token are never counted, so no owner is locked out. */
  function isOneGuessTooMany(): boolean {
    if (guesses.balance("anyone") < 1) return true;
    guesses.spend("anyone", 1);
    return false;
  }

  function respond(reply: FastifyReply, { result, message, question }: AnswerReply, choice: Choice): FastifyReply {
    const isThrottled = result === "unknown" && isOneGuessTooMany();
    const [status, heading] = RESULTS[isThrottled ? "throttled" : result];
    reply.code(status).headers(isThrottled ? { ...HEADERS, "retry-after": 60 } : HEADERS);
    const { method, headers } = reply.request;
    if (method === "POST" && !headers.accept?.includes("text/html")) return reply.send({ result, message });
    const lines = [...(question?.lines ?? []), message];
    return reply.type("text/html; charset=utf-8").send(renderPage(heading, lines, question?.choices, choice));
  }

  for (const choice of CHOICES) {
    const path = `${ANSWER_PATH}:token/${choice}`;
    const answer = async ({ params }: LinkRequest, reply: FastifyReply) =>
      respond(reply, await answers.give(params.token, choice), choice);
    app.get(path, ({ params }: LinkRequest, reply) => respond(reply, answers.look(params.token), choice));
    // The hook replies before the body is parsed, so that no body and no content type can get in the way.
    app.post(path, { onRequest: answer }, () => {});
  }

  app.get(ANSWER_TEST_PATH, (_request, reply) =>
    reply
      .headers(HEADERS)
      .type("text/html; charset=utf-8")
      .send(renderPage("Skillguard can be reached", ["Approve and Reject will work from this device."])),
  );
};
