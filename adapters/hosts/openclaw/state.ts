// What the plugin remembers from one hook to the next.
import { setBounded } from "../../../core/base/bounded-map.ts";

const MAX_ENTRIES = 1000;

export interface ActiveRun {
  runId: string;
  /** The name under which the gateway knows the run's conversation. */
  session: string;
  /** Who began the run, if that was OpenClaw's owner. */
  owner?: { id?: string; service?: string };
  /** The owner's latest message, kept to drop repeats: OpenClaw reports one message to several hooks. */
  lastMessage: string;
}

interface Run {
  workspace?: string;
  /** Whether OpenClaw can put a question to the user during this run. */
  hasPrompt?: boolean;
  /** What kept the run's turn from being recorded. The run then has no workspace. */
  error?: string;
}

interface PluginState {
  /** By run id. */
  runs: Map<string, Run>;
  /** By session key: the name under which the gateway knows that conversation. */
  sessions: Map<string, string>;
  /** By run id: the prompt, before other plugins added to it. */
  prompts: Map<string, string>;
  /** The calls that were let through. A wrapper only holds another call, and that inner call is the one reviewed. */
  allowedCalls: Map<string, { reviewedAs: string } | "wrapper">;
  /** By session key: the run that is under way. */
  activeRuns: Map<string, ActiveRun>;
  /** By conversation: the owner's messages that are still not recorded once the latest attempt has ended. */
  unrecorded: Map<string, Promise<string[]>>;
}

// The state is global because OpenClaw loads this module more than once, and different hooks can reach different copies.
const KEY = Symbol.for("skillguard.openclaw");
export const state: PluginState = {
  runs: new Map(),
  sessions: new Map(),
  prompts: new Map(),
  allowedCalls: new Map(),
  activeRuns: new Map(),
  unrecorded: new Map(),
  ...Reflect.get(globalThis, KEY),
};
Reflect.set(globalThis, KEY, state);

/** Sets a key in one of the state's maps. The oldest entry is dropped if the map is full, as OpenClaw runs for weeks. */
export const remember = <Value>(map: Map<string, Value>, key: string, value: Value): void =>
  setBounded(map, key, value, MAX_ENTRIES);
