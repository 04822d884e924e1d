// The parts of OpenClaw's plugin API that we use.
import type { Json, JsonObject } from "../../../core/base/json.ts";

export interface Event {
  prompt?: string;
  senderId?: string;
  senderIsOwner?: boolean;
  /** Of a chat message that has arrived. */
  content?: string;
  /** Of a message that is about to enter the transcript. */
  message?: Json;
  toolName?: string;
  toolKind?: string;
  toolCallId?: string;
  params?: JsonObject;
  result?: Json;
  error?: unknown;
  childSessionKey?: string;
}

export interface Context {
  runId?: string;
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  requesterSessionKey?: string;
  childSessionKey?: string;
  workspaceDir?: string;
  trigger?: string;
  inputProvenance?: { kind?: string };
  senderId?: string;
  /** The chat service. A run's hooks call it `messageProvider`, and a message's hooks call it `channelId`. */
  messageProvider?: string;
  channelId?: string;
}

export interface Api {
  /** All of OpenClaw's settings. */
  config?: JsonObject;
  pluginConfig?: { credential?: string; deadline_sec?: number; settings_file?: string };
  logger?: { warn(message: string): void };
  runtime?: {
    sandbox?: {
      resolveWorkspaceAuthority(session: { config?: JsonObject; agentId?: string; sessionKey: string }): {
        sandboxed: boolean;
      };
    };
  };
  on(hook: string, handler: (event: Event, context: Context) => unknown, options?: { timeoutMs: number }): void;
}

export const isSubagent = ({ sessionKey = "" }: Context) => sessionKey.includes(":subagent:");

/** A key such as `agent:main:main` outlives a reset of its conversation, and the id does not. A sub-agent has only one. */
export const sessionOf = (context: Context) =>
  (isSubagent(context) ? context.sessionKey : (context.sessionId ?? context.sessionKey)) ?? "unnamed";
