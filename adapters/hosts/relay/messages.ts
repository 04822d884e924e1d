// What a plugin writes to its hook's standard input, and what the hook prints in answer.
import type { JsonObject } from "../../../core/base/json.ts";
import type { ToolCall, Turn } from "../shared/review-session.ts";

/** A turn has begun. With no `turn`, the earlier request stays in force. */
export interface TurnEvent {
  event: "turn";
  turn?: Turn;
  workspace: string;
  /** The folders of the Skills that the host has put into the prompt. */
  skills?: string[];
}

/** A tool is about to run. */
export interface CallEvent {
  event: "call";
  call: Omit<ToolCall, "host" | "view">;
  /** Whether the plugin can have a shell call run another line, on this machine. */
  rewrites: boolean;
  /** Whether it can point a file tool at a Skill's cleaned copy. By default, if it `rewrites`. */
  redirects?: boolean;
}

/** The host has read a file for the agent, such as a Skill's, and the agent has not seen it yet. */
export interface ReadEvent {
  event: "read";
  path: string;
  call: Omit<CallEvent["call"], "tool" | "params">;
}

/** An allowed call has ended. `answered` has the questions that it put to the user. */
export interface ResultEvent {
  event: "result";
  result: { call_id: string; tool: string; failed?: boolean; background?: boolean };
  answered?: { question: string; answers: unknown[] }[];
}

export type RelayEvent = TurnEvent | CallEvent | ReadEvent | ResultEvent | { event: "end" };

export interface Consent {
  /** A plugin goes ahead only on seeing this, so that no stray output can pass for a yes. */
  ok: true;
  /** The changes to make to a call's parameters. */
  changes?: JsonObject;
  /** What the agent must be given in place of the file that was read. */
  text?: string;
  /** What the user should be told. */
  notice?: string;
}

export type RelayAnswer = Consent | { denial: string };
