import type { AuditEntry, AuditEvent } from "../audit/events.ts";
import type { Lease } from "../authorization/lease.ts";
import type { Observation } from "../authorization/observation.ts";
import type { Instant, Seconds } from "../base/time.ts";
import type { InstalledSkill } from "../policy/skill.ts";
import type { SkillState } from "../policy/state-machine.ts";
import type { Verifier } from "../protocol/credential.ts";
import type { TaskState } from "../protocol/envelope.ts";
import type { AuditFilter } from "../protocol/operations/audit.ts";
import type { Authority, Profile } from "../review/prompts.ts";
import type { DeviceTask, Failure, Task, Verdict } from "../tasks/task.ts";
import type { Delivery } from "./mailboxes.ts";
import type { CallHistory } from "./reviewer.ts";

/** `synced` is on disk when the transaction returns. `lazy` outlives the process at once, and the power within a second. */
export type Durability = "synced" | "lazy";

/** A transaction inside another joins it. If either is `synced`, the whole is. */
export type Transaction = <T>(durability: Durability, work: () => T) => T;

export interface Store extends Records {
  /** Throws `unavailable`, and changes nothing, if the changes cannot be written. */
  transaction: Transaction;
  /**
   * For changes that make the home safer. If they cannot be written, they join a backlog in memory, and every read
   * sees them all the same. Ordinary transactions are refused until the backlog has been written.
   */
  urgentTransaction: Transaction;
  hasBacklog(): boolean;
  /** Why the store cannot be written, if that is so. */
  trouble(): string | undefined;
  /** After a failure, tries the disk again, and writes the backlog if it can. */
  recover(): void;
  position(): StorePosition;
}

/** How far a store has come: the number of its synced transactions, and the `seq` of its last audit row. */
export interface StorePosition {
  revision: number;
  seq: number;
}

export interface Records {
  audit: AuditLog;
  tasks: Tasks;
  messages: Messages;
  leases: Leases;
  deliveries: Table<Delivery>;
  /** Values and sources only: freshness must not survive a restart. */
  facts: Table<Omit<Observation, "observed_at">>;
  skills: Table<InstalledSkill>;
  /** By Skill. */
  machines: Table<StoredSkillState>;
  verifiers: Table<Verifier>;
  /** By the hash of a browser's cookie. */
  logins: Table<{ principal: string; public_key?: string; key_hash: string; expires_at: Instant }>;
  /** By action: when it was last claimed. */
  lastClaims: Table<Instant>;
  /** By device: when to lock it or switch it off, the delay that this was set with, and how often we have tried. */
  safetyTimers: Table<{ due_at: Instant; delay: Seconds; attempts: number }>;
  /** By the digest of a Skill's package. */
  profiles: Table<Profile>;
  conversations: Table<Conversation>;
  openCalls: Table<OpenCall>;
  /** By host: prompts that its agents wrote, which must never pass for a user's. A schedule's has no end. */
  authored: Table<{ prompt: string; until?: Instant }[]>;
  settings: Table<string, "commit" | "frozen_by" | "config_digest" | "revision">;
}

export interface StoredSkillState extends SkillState {
  /** Names this stay in the state, so that a command from an earlier one can be told. */
  visit: string;
  /** How many steps it has taken by itself since it was last given a reason, and when it lately sent commands. */
  steps: number;
  runs: Instant[];
  alerted?: "skill_blocked" | "skill_loop";
}

export interface Conversation {
  authority?: Authority;
  /** For a sub-agent: the conversation in which the user speaks, whose later requests bind it too. */
  root?: string;
  /** Its latest turn was begun by a schedule, and so has only standing authority. */
  scheduled: boolean;
  history: CallHistory;
  /** The folders of Skills that the host has named. */
  namedSkills: string[];
  at: Instant;
}

/** A tool call that has a verdict and no result. */
export interface OpenCall {
  host: string;
  session: string;
  call_id: string;
  tool: string;
  state: "allowed" | "denied" | "given_up";
  at: Instant;
}

export interface Table<Value, Key extends string = string> {
  get(key: Key): Value | undefined;
  put(key: Key, value: Value): void;
  delete(key: Key): void;
  /** In the order of first insertion. */
  all(): Map<string, Value>;
}

/** What the gateway remembers of an answered message, so that a repeat gets the same answer. */
export interface MessageRecord {
  sender: string;
  id: string;
  at: Instant;
  digest: string;
  decision: Verdict;
  failed: Failure[];
  /** The task that it concerned, the state in which it found it unless it opened it, and the state that it gave it. */
  task?: { requester: string; id: string; was?: TaskState; became: TaskState };
}

/** Records that are kept for a while. */
export interface ExpiringTable {
  /** Looks at `limit` records from the place `after` on. Returns the place to go on from, if there is one. */
  forgetBefore(time: Instant, after: number, limit: number): number | undefined;
  /** Moves those from `since` on forward with the clock, so that a step does not age them. */
  redate(since: Instant, by: Seconds): void;
}

export interface Messages extends ExpiringTable {
  get(sender: string, id: string): MessageRecord | undefined;
  put(message: MessageRecord): void;
}

export interface Tasks extends ExpiringTable {
  get(requester: string, id: string): Task | undefined;
  /** Every requester's task with this id. */
  named(id: string): Task[];
  put(task: Task): void;
  /** Device commands that have no outcome yet. */
  dueBy(time: Instant, limit?: number): DeviceTask[];
  /** Those that are claimed or held, or that the gateway itself has sent. They are few. */
  listActive(): DeviceTask[];
}

export interface Leases {
  get(id: string): Lease | undefined;
  of(grantee: string): Lease[];
  all(): Lease[];
  /** Reads leases one by one, oldest first, from the one that follows `after`. Write nothing until the loop has ended. */
  scan(filter: { after?: string; grantee?: string }): Iterable<Lease>;
  put(lease: Lease): void;
  delete(id: string): void;
}

export interface AuditRow {
  seq: number;
  /** The canonical JSON that `hash` covers. */
  body: string;
  hash: string;
}

export interface AuditLog {
  append(event: AuditEvent, at: Instant): AuditEntry;
  /** The first matches above `after` if it is given, else the last; oldest first either way. */
  list(filter: AuditFilter): AuditEntry[];
  rows(after: number, limit: number): AuditRow[];
  /** What the next row will follow. */
  head(): { seq: number; hash: string };
  /** The highest `seq` ever committed, which outlives its row. */
  highestSeq(): number;
  /** The last of the oldest `limit` rows that is older than `before`, or does not fit in `maxBytes`. */
  surplus(before: Instant, maxBytes: number, limit: number): { seq: number; hash: string } | undefined;
  /** Returns how many it dropped. */
  dropThrough(seq: number): number;
}
