// The limits of snapshots. docs/reference/limits.md states each of them.
import { MIB } from "../../core/base/sizes.ts";
import { DAY } from "../../core/base/time.ts";

/** An amount of a workspace. Files, links and folders all count as entries. */
export interface Amount {
  entries: number;
  bytes: number;
}

export const MAX_FILE_BYTES = 50 * MIB;
export const MAX_DEPTH = 100;
export const MAX_WORKSPACE: Amount = { entries: 100_000, bytes: 500 * MIB };
/** The `.git` folders have an allowance of their own, so that a long history does not cost a project its snapshots. */
export const MAX_REPOSITORIES: Amount = { entries: 25_000, bytes: 250 * MIB };
/** The user's prompt waits for its snapshot. */
export const MAX_TURN_SNAPSHOT_SEC = 20;

/** How many snapshots are kept of one workspace, for one host. */
export const KEEP_COUNT = 20;
export const KEEP_FOR = 14 * DAY;
/** How much disk the snapshots of all workspaces may take together. */
export const KEEP_BYTES = 2048 * MIB;
