// Turns what the file guard found after a call into what the agent is told.
import { isSettingsFile } from "../../../core/effects/engine/path-classes.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { Resource } from "../../../core/review/resources.ts";
import { isWithin } from "../../hosts/shared/files.ts";
import { stateFolder } from "../../hosts/shared/state-folder.ts";
import { type GuardedCall, setAsideFolder, type Undone } from "../files/index.ts";
import type { Outcome, Stop } from "./protocol.ts";

const COMPLAINT = /error|missing|unset|unbound|undefined|not (set|found|defined)|must be set/i;

/** Whether a yes could open a file or a variable. None opens a host's settings, in whatever folder they are. */
const isAskable = ({ kind, target }: Resource, hidden: string[] = []) =>
  kind === "env" || !(isSettingsFile(target) || [...hidden, stateFolder()].some((folder) => isWithin(folder, target)));

/** Describes a write that was undone. The keeper cannot tell who wrote the file, so the words blame nobody. */
export function stopFor({ kind, target, keptAt, isCopiedNote }: Undone, when: string): Stop {
  const moved = keptAt
    ? `It was moved to ${keptAt}.`
    : `The change was undone, and anything that was removed is in ${setAsideFolder()}.`;
  const reason = isCopiedNote
    ? "The call copied only the note that stands for a hidden secret, so that copy was removed. " +
      "Keep the original, and ask to read it if the task needs a copy."
    : `That protected file was written ${when}. ${moved} The user may have written it, so tell them.`;
  return { kind, target, reason, askable: isAskable({ kind, target }) };
}

/** Ends a call's use of files, and returns what was undone or refused. */
export function finishFiles(files: GuardedCall, { hidden }: Confinement, { output, failed }: Outcome): Stop[] {
  const undone = files.finish().map((write) => stopFor(write, "during this call"));
  // A page or a source file may name a secret variable. That must not become an invitation to ask for the secret.
  const isMissed = ({ kind, target }: Resource) =>
    kind !== "env" || failed || output.split("\n").some((line) => line.includes(target) && COMPLAINT.test(line));
  const refused = files.explain(output).filter(isMissed);
  return [...undone, ...refused].map((stop) => ({ ...stop, askable: isAskable(stop, hidden) }));
}
