// What a host does at the start of a turn.
import { resolve } from "node:path";
import { readCredentialJson } from "../../client/credential-file.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import { readPath } from "../../core/base/json.ts";
import { attempt, realPath } from "../hosts/shared/files.ts";
import { historyFor } from "./history.ts";
import { prune } from "./prune.ts";
import { reasonFor, takeSnapshot } from "./snapshot.ts";

export interface TurnStart {
  /** The path of the host's credential file. */
  credential: string;
  workspace: string;
}

/** Saves the workspace, so that the turn can be undone. It needs no gateway. It rejects with a message for the user. */
export async function snapshotTurn({ credential, workspace }: TurnStart): Promise<void> {
  try {
    const host = await hostNamedIn(credential);
    const history = historyFor({ workspace: realPath(resolve(workspace)), host, credential: resolve(credential) });
    try {
      takeSnapshot(history, "turn");
    } finally {
      // Pruning also follows a failure, since it may free the disk. If it fails itself, the next turn tries again.
      attempt(() => prune(history, Date.now() / 1000));
    }
  } catch (cause) {
    const message = `This turn cannot be undone, because Skillguard could not save ${workspace}: ${reasonFor(cause)}.`;
    throw new Error(message, { cause });
  }
}

export async function hostNamedIn(credential: string): Promise<string> {
  const id = readPath(await readCredentialJson(credential), ["id"]);
  if (typeof id !== "string") throw new SkillguardError("invalid", `${credential} is not a credential: it has no id`);
  return id;
}
