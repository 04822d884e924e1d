// Limits that the gateway shares with hosts. They are kept apart, because a hook starts too often to load the schemas.
export const MAX_SCRIPT_BYTES = 256 * 1024;
export const SNAPSHOT_FILES = 32;
export const SNAPSHOT_CHARACTERS = 100_000;
export const POLICY_FILES = ["policy.yaml", "policy.yml", "policy.json"] as const;
/** How much of a Skill's text is sent to be scanned. It must fit in one request. */
export const SCANNED_FILES = 500;
export const SCANNED_BYTES = 768 * 1024;
