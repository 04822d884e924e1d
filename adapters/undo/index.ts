// Saves a workspace at the start of each turn, shows what has changed since, and puts it back.
// The snapshots stay on the host's machine, in the state folder. Nothing here needs the gateway or git.
export { findHistory } from "./find-history.ts";
export type { ChangeKind, Report } from "./report.ts";
export { snapshotTurn } from "./turn.ts";
export { changesIn, undo } from "./undo.ts";
