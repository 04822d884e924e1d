// Saves a workspace at the start of each turn, shows what has changed since, and puts it back.
// The snapshots stay on the host's machine, in the state folder. Nothing here needs the gateway or git.
export { snapshotTurn } from "./turn.ts";
