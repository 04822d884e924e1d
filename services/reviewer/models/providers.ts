// The request and reply formats of each model API.
import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import type { ModelConfig } from "../../../core/config/review.ts";
import type { Question } from "../../../core/ports/model.ts";

/** Why a model stopped writing its answer. */
export type StopReason = "whole" | "cut" | "refused" | "overflow" | "malformed";

/** How one API is asked, and how its reply is read. */
interface Provider {
  url: string;
  path: string;
  /** The size of the model's context, if the config does not say. */
  contextTokens: number;
  /** The room for thinking, if the config does not say. It is only a ceiling, and costs nothing unless it is used. */
  thinkingTokens: number;
  headers(key: string | undefined): Record<string, string>;
  body(question: Question, config: ModelConfig, room: { contextTokens: number; answerTokens: number }): object;
  read(reply: JsonObject): { stopReason: StopReason; text: Json | undefined };
}

const bearer: Provider["headers"] = (key) =>
  key ? { authorization: `Bearer ${key}` } : ({} as Record<string, string>);

const messagesOf = ({ instructions, evidence }: Question) => [
  { role: "system", content: instructions },
  { role: "user", content: evidence },
];

const ollama: Provider = {
  url: "http://127.0.0.1:11434",
  path: "/api/chat",
  contextTokens: 32_768,
  thinkingTokens: 4096,
  headers: bearer,
  body: (question, { name, options, thinking_tokens = 0 }, { contextTokens, answerTokens }) => ({
    think: thinking_tokens > 0,
    ...options,
    model: name,
    messages: messagesOf(question),
    format: question.schema,
    stream: false,
    // Otherwise a prompt that is too long loses its beginning, and still gets a verdict.
    truncate: false,
    shift: false,
    options: { temperature: 0, ...Object(options.options), num_ctx: contextTokens, num_predict: answerTokens },
  }),
  read: (reply) => ({
    stopReason: reply.done_reason === "stop" ? "whole" : "cut",
    text: readPath(reply, ["message", "content"]),
  }),
};

const openai: Provider = {
  url: "https://api.openai.com/v1",
  path: "/chat/completions",
  contextTokens: 128_000,
  // With the longest answer that we ask for, this is within the 16,384 tokens that gpt-4o can write.
  thinkingTokens: 12_000,
  headers: bearer,
  body: (question, { name, options }, { answerTokens }) => ({
    ...options,
    model: name,
    messages: messagesOf(question),
    response_format: {
      type: "json_schema",
      json_schema: { name: question.name, strict: true, schema: question.schema },
    },
    max_completion_tokens: answerTokens,
  }),
  read({ choices }) {
    const [choice] = Array.isArray(choices) ? choices : [];
    const finish = readPath(choice, ["finish_reason"]);
    const isRefused = readPath(choice, ["message", "refusal"]) || finish === "content_filter";
    return {
      stopReason: isRefused ? "refused" : finish === "stop" ? "whole" : "cut",
      text: readPath(choice, ["message", "content"]),
    };
  },
};

const ANTHROPIC_STOP_REASONS = new Map<unknown, StopReason>([
  ["end_turn", "whole"],
  ["refusal", "refused"],
  ["schema_enforcement_failed", "malformed"],
  ["model_context_window_exceeded", "overflow"],
]);

const anthropic: Provider = {
  url: "https://api.anthropic.com",
  path: "/v1/messages",
  contextTokens: 200_000,
  thinkingTokens: 16_000,
  headers: (key) => ({ "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) }),
  body: (question, { name, options }, { answerTokens }) => ({
    ...options,
    model: name,
    system: question.instructions,
    messages: [{ role: "user", content: question.evidence }],
    output_config: { ...Object(options.output_config), format: { type: "json_schema", schema: question.schema } },
    max_tokens: answerTokens,
  }),
  read: ({ stop_reason, content }) => ({
    stopReason: ANTHROPIC_STOP_REASONS.get(stop_reason) ?? "cut",
    text: (Array.isArray(content) ? content : []).map((block) => readPath(block, ["text"])).find(Boolean),
  }),
};

export const PROVIDERS = { ollama, openai, anthropic };
