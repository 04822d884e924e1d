// The parts of OpenCode's plugin interface that we use, from @opencode-ai/plugin.
import type { JsonObject } from "../../../core/base/json.ts";

export interface PluginInput {
  /** The folder in which OpenCode was started. */
  directory: string;
  /** The root of that folder's git repository, or `/` if it has none. */
  worktree: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(request: { body: { message: string; variant: "warning" } }): Promise<unknown> };
  };
}

/** One part of a message. OpenCode marks as `synthetic` the text that it adds, such as an attached file's. */
export interface Part {
  type: string;
  text?: string;
  synthetic?: boolean;
  metadata?: JsonObject;
}

export interface CallInput {
  tool: string;
  sessionID: string;
  callID: string;
}

export const keyOf = ({ sessionID, callID }: Partial<CallInput>) => `${sessionID} ${callID}`;

export interface CallOutput {
  output?: string;
  metadata?: JsonObject;
}

export interface BusEvent {
  type: string;
  properties: { sessionID?: string; part?: CallInput & { state?: { status: string } } };
}

/** A hook changes its second argument in place. One that throws stops the call, and the agent reads the message. */
export interface Hooks {
  config(config: { shell?: string }): Promise<void>;
  event(input: { event: BusEvent }): Promise<void>;
  "chat.message"(input: { sessionID: string }, output: { parts: Part[] }): Promise<void>;
  "command.execute.before"(
    input: { sessionID: string; command: string; arguments: string },
    output: { parts: Part[] },
  ): Promise<void>;
  "tool.definition"(input: { toolID: string }, output: { description: string }): Promise<void>;
  "tool.execute.before"(input: CallInput, output: { args: JsonObject }): Promise<void>;
  "tool.execute.after"(input: CallInput & { args: JsonObject }, output?: CallOutput): Promise<void>;
  "shell.env"(input: Partial<CallInput>, output: { env: Record<string, string> }): Promise<void>;
}
