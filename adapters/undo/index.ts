// Saves a workspace at the start of each turn, in the host's state folder, with no need of the gateway or of git.
// A prompt waits for this file to load, so it leaves out what only the command line needs, which starts in undo.ts.
export { snapshotTurn } from "./turn.ts";
