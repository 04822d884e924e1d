// What the plugin remembers from one hook to the next.
const MAX_REMEMBERED = 1000;

export interface ActiveRun {
  runId: string;
  /** The name under which the gateway knows its conversation. */
  session: string;
  /** Who began it, if that was OpenClaw's owner. */
  owner?: { id?: string; service?: string };
  /** The owner's latest message. OpenClaw reports one message to several hooks. */
  lastHeard: string;
}

const empty = () => ({
  /** By run: where it works, and what kept its turn from being recorded. */
  runs: new Map<string, { workspace?: string; trouble?: string }>(),
  /** By session key: the name under which the gateway knows that conversation. */
  sessions: new Map<string, string>(),
  /** By run: its prompt, before other plugins added to it. */
  prompts: new Map<string, string>(),
  /** The calls that were let through. A wrapper only holds another call, which is the one that is reviewed. */
  passed: new Map<string, { reviewedAs: string } | "wrapper">(),
  /** By session key: the run that is under way. */
  activeRuns: new Map<string, ActiveRun>(),
  /** By conversation: the owner's messages that are still not on record once the latest attempt has ended. */
  unrecorded: new Map<string, Promise<string[]>>(),
});

// OpenClaw loads this module more than once, and different hooks can reach different copies.
const KEY = Symbol.for("skillguard.openclaw");
export const memory: ReturnType<typeof empty> = { ...empty(), ...Reflect.get(globalThis, KEY) };
Reflect.set(globalThis, KEY, memory);

export function keep<Value>(table: Map<string, Value>, key: string, value: Value): void {
  table.set(key, value);
  if (table.size > MAX_REMEMBERED) table.delete(table.keys().next().value ?? key);
}
