// The OpenCode plugin. The loader that `connect` installs calls this once for each project that OpenCode opens.
import type { Hooks, PluginInput } from "./api.ts";
import { createConversations } from "./conversations.ts";
import type { PluginSettings } from "./relay.ts";
import { requestHooks } from "./requests.ts";
import { createShell } from "./shell.ts";
import { toolCallHooks } from "./tool-calls.ts";

export function createHooks(input: PluginInput, settings: PluginSettings): Hooks {
  const conversations = createConversations(input, settings);
  const shell = createShell();
  return { ...shell.hooks, ...requestHooks(conversations), ...toolCallHooks(conversations, shell) };
}
