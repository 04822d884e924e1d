import type { Seconds } from "../base/time.ts";
import type { ModelConfig, ReviewConfig } from "../config/review.ts";
import type { Setting } from "../effects/engine/path-classes.ts";
import type { Finding } from "../effects/engine/virtual-fs.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import type { Permissions } from "../review/permissions.ts";
import type { Authority, RecentCall } from "../review/prompts.ts";
import type { Snapshot } from "../review/snapshot.ts";
import type { Ruling } from "../review/verdict.ts";
import type { Command } from "../tasks/task.ts";

/** What earlier calls of a conversation leave for the review of later ones. */
export interface History {
  /** By folder: each Skill that has been read, with the cap that it had then, so that editing it lifts nothing. */
  skills: Record<string, Permissions | null>;
  recent: RecentCall[];
  made: string[];
  /** The names and ids of the sub-agents that the conversation has started. */
  subagents?: string[];
}

/** One call, with all that is known of it so far. */
export interface Matter {
  /** The host that asks. Hosts take turns at the analysis, so that one cannot starve another. */
  host: string;
  call: ToolCall;
  setting: Setting;
  authority: Authority | undefined;
  history: History;
  findings: ReadonlyMap<string, Finding>;
  snapshots: ReadonlyMap<string, Snapshot>;
  /** The cap of an installed Skill of this name, which holds whatever its folder says. */
  installedCap(name: string): Permissions | undefined;
  patience: Seconds;
}

export interface Need {
  path: string;
  want: "place" | "content" | "skill";
}

export interface Review {
  ruling: Ruling;
  by: "rules" | "model";
  /** It is denied, but an owner could allow it: there is no model to judge it, or no model may. */
  unjudged?: boolean;
  analysis: Analysis;
  skills: History["skills"];
}

export interface Reviewer {
  /** Gives needs until the host has answered for every file that matters. */
  review(matter: Matter, config: ReviewConfig): Promise<{ needs: Need[] } | Review>;
  /** Whether a request justifies a device command. It never rejects. */
  justify(command: Command, authority: Authority, model: ModelConfig): Promise<Ruling>;
  stop(): void;
}
