// Model clients, on plain HTTP. Each way in which a model can fail to answer has a name, and none is thrown.

import { messageOf } from "../../../core/base/errors.ts";
import { isObject, type Json } from "../../../core/base/json.ts";
import { clip } from "../../../core/base/text.ts";
import type { ModelConfig } from "../../../core/config/review.ts";
import type { Model, ModelFault } from "../../../core/ports/model.ts";
import type { ReadSecret } from "../../../core/ports/secrets.ts";
import { endpointOf, type HttpReply, post } from "./http.ts";
import { PROVIDERS, type StopReason } from "./providers.ts";

/** A model that is ready to be asked, with its config. */
export interface OpenModel {
  ask: Model;
  config: ModelConfig;
}

/** A low estimate, so that a prompt which may not fit is never sent. Some servers would cut it without saying so. */
const BYTES_PER_TOKEN = 3;
const OVERFLOW = /context[_ ](length|size|window)|too long|exceeds? .*context|maximum context/i;
/** How servers complain that a request allows a longer answer than the model can give. */
const ANSWER_TOO_LONG = /max_(completion_|output_|new_)?tokens|maximum context length/i;

const STOP_FAULTS: Record<Exclude<StopReason, "whole">, ModelFault> = {
  cut: {
    fault: "model_cut",
    detail: "its answer was cut short (if it thinks first, raise review.model.thinking_tokens)",
  },
  malformed: { fault: "model_malformed", detail: "its answer does not fit the schema" },
  refused: { fault: "model_refused", detail: "it refused to answer" },
  overflow: { fault: "context_overflow", detail: "the evidence does not fit in its context" },
};

function parseJson(text: Json | undefined): Json | undefined {
  try {
    return typeof text === "string" ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

const isOverflow = ({ status, body }: HttpReply) =>
  status === 413 || ([400, 422, 500].includes(status) && OVERFLOW.test(body));

/** Returns a function that asks the configured model one question. No connection is made until then. */
export function openModel(config: ModelConfig, readSecret: ReadSecret): Model {
  const provider = PROVIDERS[config.provider];
  const url = endpointOf(config.url ?? provider.url, provider.path);
  // The query is left out of messages, since it may hold a key.
  const shownUrl = url.origin + url.pathname;
  const contextTokens = config.context_tokens ?? provider.contextTokens;

  return async (question, signal, due = performance.now() + config.profile_timeout * 1000) => {
    const size = Math.ceil(Buffer.byteLength(question.instructions + question.evidence) / BYTES_PER_TOKEN);
    const spare = contextTokens - size - question.maxTokens;
    if (spare < (config.thinking_tokens ?? 0)) return STOP_FAULTS.overflow;
    // Many models think unasked, and some cannot be stopped. Their thinking counts against the length of the answer.
    const thinkingTokens = config.thinking_tokens ?? Math.min(provider.thinkingTokens, spare);

    let key: string | undefined;
    // The key is removed from messages, because servers quote a key that they refuse, and so does fetch.
    const unavailable = (why: string): ModelFault => ({
      fault: "model_unavailable",
      detail: clip(key ? why.replaceAll(key, "<key>") : why, 300),
    });
    const ask = (answerTokens: number) => {
      const headers = { "content-type": "application/json", ...provider.headers(key) };
      const body = JSON.stringify(provider.body(question, config, { contextTokens, answerTokens }));
      return post(url, { headers, body, signal }, due);
    };
    try {
      key = readSecret(config.api_key_file, config.api_key_env);
      let httpReply = await ask(question.maxTokens + thinkingTokens);
      // A small model may have no room for the thinking that we only guessed at.
      if (config.thinking_tokens === undefined && httpReply.status === 400 && ANSWER_TOO_LONG.test(httpReply.body))
        httpReply = await ask(question.maxTokens);

      const { status, body } = httpReply;
      if (isOverflow(httpReply)) return STOP_FAULTS.overflow;
      if (status === 401) return unavailable(`${shownUrl} refused the API key (401): ${body}`);
      if (status >= 300) return unavailable(`${shownUrl} answered ${status}: ${body}`);

      const reply = parseJson(body);
      const { stopReason, text } = isObject(reply)
        ? provider.read(reply)
        : { stopReason: "whole" as const, text: undefined };
      if (stopReason !== "whole") return STOP_FAULTS[stopReason];
      const answer = parseJson(text);
      return answer === undefined ? { fault: "model_malformed", detail: "its answer is not JSON" } : { answer };
    } catch (error) {
      if (signal.aborted) return { fault: "model_timeout", detail: "it did not answer in time" };
      return unavailable(`${shownUrl}: ${messageOf((error instanceof Error && error.cause) || error)}`);
    }
  };
}
