import { homedir } from "node:os";
import { join } from "node:path";

/**
 * The folder in which a host's machine keeps snapshots and the sandbox's state. No call may read or change it.
 * XDG_STATE_HOME is ignored, so that a host and the user's terminal always agree on the place.
 */
export const stateFolder = () => join(homedir(), ".local/state/skillguard");
