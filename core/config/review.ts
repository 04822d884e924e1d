import { z } from "zod";
import { secretKeys, urlWith } from "./connections.ts";
import { Duration } from "./duration.ts";

const ModelConfig = z.strictObject({
  provider: z.enum(["ollama", "openai", "anthropic"]),
  name: z.string().min(1),
  url: urlWith(["http", "https"], "http://127.0.0.1:11434").optional(),
  ...secretKeys("api_key"),
  context_tokens: z.int().min(1024).optional(),
  /** Room for a model that thinks before it answers. The default depends on the provider. */
  thinking_tokens: z.int().min(0).optional(),
  timeout: Duration.prefault("60s"),
  profile_timeout: Duration.prefault("5m"),
  /** More fields for the request, such as `reasoning_effort`. */
  options: z.record(z.string(), z.unknown()).default({}),
});

export const ReviewConfig = z
  .strictObject({
    mode: z.enum(["enforce", "observe"]).default("enforce"),
    everything: z.boolean().default(false),
    model: ModelConfig.optional(),
    /** What becomes of a call that only a model could allow. */
    without_model: z.enum(["deny", "hold"]).default("deny"),
  })
  .prefault({});

export type ModelConfig = z.infer<typeof ModelConfig>;
export type ReviewConfig = z.infer<typeof ReviewConfig>;
