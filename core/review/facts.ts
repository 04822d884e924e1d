import type { ReviewConfig } from "../config/review.ts";
import type { HomeServers } from "../config/servers.ts";
import type { Part } from "../effects/effect.ts";
import type { HostPaths } from "../effects/engine/path-classes.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import type { FlaggedSkill } from "./flagged.ts";
import type { Permissions } from "./permissions.ts";
import type { ShellCall } from "./shell-call.ts";

/** The cap of the Skill in the folder `skill`. */
export interface SkillCap {
  skill: string;
  cap: Permissions;
}

/** All that is known about a call when it is judged. */
export interface Facts {
  call: ToolCall;
  /** Set if the call is one line of shell, which a sandbox can hold. */
  shell?: ShellCall;
  analysis: Analysis;
  /** The parts of the analysis that stand for `# skillguard ask` lines. */
  requested: Part[];
  /** The limit that ended the analysis early, in words that can follow "The call". */
  exceeded?: string;
  /** What was given to the programs that are not understood: arguments, input and variables. */
  notUnderstoodInputs: ReadonlyMap<string, Part>;
  /** The text of each script that the call runs and does not write itself, by path. */
  scriptsOnDisk: ReadonlyMap<string, string>;
  paths: HostPaths;
  /** What the user has asked for. It is absent if no trusted request is on record. */
  requests?: string[];
  caps: SkillCap[];
  /** The Skills in play that have a high finding, and that no owner has accepted. */
  flagged: FlaggedSkill[];
  servers: HomeServers;
  hasModel: boolean;
  config: Omit<ReviewConfig, "model">;
}
