import type { Seconds } from "../base/time.ts";
import type { ModelConfig, ReviewConfig } from "../config/review.ts";
import type { HostPaths } from "../effects/engine/path-classes.ts";
import type { FileInfo } from "../effects/engine/virtual-fs.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import type { Permissions } from "../review/permissions.ts";
import type { Authority, RecentCall } from "../review/prompts.ts";
import type { SkillSnapshot } from "../review/snapshot.ts";
import type { ToolVerdict } from "../review/verdict.ts";
import type { Command } from "../tasks/task.ts";

/** What earlier calls of a conversation leave for the review of later ones. */
export interface CallHistory {
  /** By folder: each Skill that has been read, with the cap that it had then, so that editing it lifts nothing. */
  skills: Record<string, Permissions | null>;
  recent: RecentCall[];
  made: string[];
  /** The names and ids of the sub-agents that the conversation has started. */
  subagents?: string[];
}

/** One call, with all that is known of it so far. */
export interface ReviewRequest {
  /** The host that asks. Hosts take turns at the analysis, so that one cannot starve another. */
  host: string;
  call: ToolCall;
  paths: HostPaths;
  authority: Authority | undefined;
  history: CallHistory;
  findings: ReadonlyMap<string, FileInfo>;
  snapshots: ReadonlyMap<string, SkillSnapshot>;
  /** The cap of an installed Skill of this name, which holds whatever its folder says. */
  installedCap(name: string): Permissions | undefined;
  timeout: Seconds;
}

export interface Need {
  path: string;
  want: "place" | "content" | "skill";
}

export interface ReviewResult {
  ruling: ToolVerdict;
  by: "rules" | "model";
  /** It is denied, but an owner could allow it: there is no model to judge it, or no model may. */
  unjudged?: boolean;
  analysis: Analysis;
  skills: CallHistory["skills"];
}

export interface Reviewer {
  /** Gives needs until the host has answered for every file that matters. */
  review(matter: ReviewRequest, config: ReviewConfig): Promise<{ needs: Need[] } | ReviewResult>;
  /** Whether a request justifies a device command. It never rejects. */
  justify(command: Command, authority: Authority, model: ModelConfig): Promise<ToolVerdict>;
  stop(): void;
}
