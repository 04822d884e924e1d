// The parts of OpenClaw's plugin API that we use.
import type { Json, JsonObject } from "../../../core/base/json.ts";

/** The fields of all hooks' events. Each hook sets only a few. */
export interface HookEvent {
  prompt?: string;
  senderId?: string;
  senderIsOwner?: boolean;
  /** The text of a chat message that has arrived. */
  content?: string;
  /** A message that is about to enter the transcript. */
  message?: Json;
  toolName?: string;
  toolKind?: string;
  toolCallId?: string;
  params?: JsonObject;
  result?: Json;
  error?: unknown;
  childSessionKey?: string;
}

/** The second argument of a hook: the run, conversation and sender that the event belongs to. */
export interface HookContext {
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

/** A prompt for the user. Without an answer in two minutes, OpenClaw blocks the call. */
export interface Approval {
  title: string;
  description: string;
  allowedDecisions: ("allow-once" | "deny")[];
  /** What the agent is told if nobody answers. */
  timeoutReason: string;
  onResolution(decision: "allow-once" | "deny" | "timeout" | "cancelled"): void;
}

/** The answer to `before_tool_call`. OpenClaw merges `params` into the call's own, so leaving one out does not remove it. */
export type CallAnswer = { block: true; blockReason: string } | { params: JsonObject; requireApproval?: Approval };

export interface Api {
  /** The folder in which the plugin is installed. */
  rootDir?: string;
  /** All of OpenClaw's settings. */
  config?: JsonObject;
  pluginConfig?: { credential?: string; deadline_sec?: number; settings_file?: string };
  logger?: { warn(message: string): void };
  runtime?: {
    agent?: {
      session?: {
        getSessionEntry(session: {
          agentId: string;
          sessionKey: string;
        }): { execHost?: string; permissionMode?: string } | undefined;
      };
    };
    sandbox?: {
      resolveWorkspaceAuthority(session: { config?: JsonObject; agentId?: string; sessionKey: string }): {
        sandboxed: boolean;
      };
    };
  };
  on(hook: string, handler: (event: HookEvent, context: HookContext) => unknown, options?: { timeoutMs: number }): void;
}

export const isSubagent = ({ sessionKey = "" }: HookContext) => sessionKey.includes(":subagent:");

/**
 * Returns the name under which the gateway knows a conversation. The session's id is preferred, because a key such as
 * `agent:main:main` outlives a reset of the conversation. A sub-agent has only one conversation, so its key serves.
 */
export const sessionOf = (context: HookContext) =>
  (isSubagent(context) ? context.sessionKey : (context.sessionId ?? context.sessionKey)) ?? "unnamed";
