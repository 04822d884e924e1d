// Finds the snapshots that a user at a terminal means.
import { realpathSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { formatList } from "../../core/base/text.ts";
import { ancestorsOf } from "../hosts/shared/files.ts";
import { allHistories, attemptsIn, type History } from "./history.ts";
import { hostNamedIn } from "./turn.ts";

/** Returns the history of the nearest workspace at or above a folder. A credential is needed only to choose among hosts. */
export async function findHistory(folder: string, credential: string | undefined): Promise<History> {
  const host = credential === undefined ? undefined : await hostNamedIn(credential);
  const all = allHistories().filter((history) => attemptsIn(history.folder).length > 0);
  const nearby = ancestorsOf(realpathSync.native(folder)).flatMap((dir) => all.filter((one) => one.workspace === dir));
  const choices = (histories: History[]) =>
    formatList(histories.map((one) => `--credential ${one.credential} (${one.host})`).sort(), "or");

  const found = nearby.find((history) => host === undefined || history.host === host);
  if (!found) {
    const advice =
      nearby.length > 0
        ? `Another host has worked here. Use ${choices(nearby)}`
        : "Run this in the agent's workspace, as the user who runs the agent. A snapshot is taken when a turn begins.";
    throw new SkillguardError("not_found", `there is no snapshot of ${folder}${host ? ` for ${host}` : ""}. ${advice}`);
  }
  if (credential !== undefined) return { ...found, credential };

  const rivals = nearby.filter(({ workspace }) => workspace === found.workspace);
  if (rivals.length === 1) return found;
  throw new SkillguardError("invalid", `several hosts work in ${found.workspace}. Choose one with ${choices(rivals)}`);
}
