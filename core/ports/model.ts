import type { Json } from "../base/json.ts";
import type { MODEL_FAULTS } from "../review/verdict.ts";

export interface Question {
  name: string;
  instructions: string;
  evidence: string;
  /** The JSON schema of the answer. */
  schema: object;
  maxTokens: number;
}

export interface ModelFault {
  fault: (typeof MODEL_FAULTS)[number];
  detail: string;
}

/**
 * Asks a model one question, and never rejects. An answer is JSON, but may not fit the schema.
 * `due` is when `signal` will time out, by `performance.now()`. A busy server is tried again only before then.
 */
export type Model = (question: Question, signal: AbortSignal, due?: number) => Promise<{ answer: Json } | ModelFault>;
