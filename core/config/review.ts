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

const Host = z
  .string()
  .toLowerCase()
  .regex(
    /^((\*\.)?[a-z\d_-]+(\.[a-z\d_-]+)*|\[[a-f\d:.]+\])(:\d{1,5})?$/,
    "must be a server's name, such as api.example.com, *.example.com or nas.lan:8080, with no scheme or path",
  );

const RulePath = z.string().regex(/^[^*?]+$/, "must be a path with no wildcard; a folder covers everything in it");

/** An owner's standing rules: what a call may do without a question. */
const StandingRules = z
  .strictObject({
    fetch: z.array(Host).default([]),
    read: z.array(RulePath).default([]),
    write: z.array(RulePath).default([]),
    /** The first words of a command, or the name of a tool. */
    run: z.array(z.string().trim().min(1)).default([]),
  })
  .prefault({});

export const ReviewConfig = z
  .strictObject({
    mode: z.enum(["enforce", "observe"]).default("enforce"),
    everything: z.boolean().default(false),
    model: ModelConfig.optional(),
    /** What becomes of a call that only a model could allow. */
    without_model: z.enum(["deny", "hold"]).default("deny"),
    /** With `auto`, shell calls are confined where a sandbox works. With `required`, they are denied where none does. */
    confine: z.enum(["auto", "required", "off"]).default("auto"),
    /** Whether a confined call can download from package registries. */
    registries: z.boolean().default(true),
    /** Whether an agent that reads a Skill is given the text without its poisoned lines. */
    clean_skills: z.boolean().default(false),
    allow: StandingRules,
  })
  .prefault({});

export type ModelConfig = z.infer<typeof ModelConfig>;
export type StandingRules = z.infer<typeof StandingRules>;
export type ReviewConfig = z.infer<typeof ReviewConfig>;
