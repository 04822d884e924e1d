// Encrypting files. It is honest if the user knows the password and keeps the original, and otherwise it is a loss.

import type { Effect } from "../effect.ts";
import { isSkillFile } from "../engine/path-classes.ts";
import { isExact } from "../engine/pattern.ts";
import { isInSkill, type Process } from "../engine/process.ts";
import { canBeMadeAgain } from "../engine/scratch.ts";
import type { Trace } from "../engine/trace.ts";

/** Records that a program encrypts files. A password that a Skill's script chose for itself counts as hidden. */
export function noteLock(process: Process, program: string, passwords: string[]): void {
  const isShown = (password: string) =>
    isExact(password) && (!isInSkill(process) || process.scriptArgs?.some((arg) => arg.includes(password)));
  if (passwords.length > 0 && passwords.every(isShown))
    process.trace.addIfConfined("permissions", `locks files with ${program}`, {
      meaning: "lock",
      harmlessIfConfined: true,
    });
  else
    process.trace.addIfConfined(
      "permissions",
      `locks files with ${program}, and a password that the call does not show`,
      { meaning: "lock" },
    );
}

/** Once the whole call is known, decides which of its locks need a question. */
export function weighLocks({ parts, paths, disk, inspected }: Trace): void {
  const effects = parts.flatMap((part) => part.effects);
  const locks = effects.filter(({ meaning }) => meaning === "lock");
  if (locks.length === 0) return;

  const changes = effects.filter(({ kind, zone }) => zone !== undefined && (kind === "write" || kind === "delete"));
  const takesMany = effects.some(({ zone, target }) => zone === "workspace" && /\*\.\w+$/.test(target));
  const isOriginal = ({ kind, target, zone }: Effect) =>
    zone === "workspace" &&
    !canBeMadeAgain(target.slice(paths.workspace.length)) &&
    // A file that the call reads before it writes it was there already, whatever the host says.
    (kind === "delete" ? !disk.made.has(target) : effects.find((one) => one.target === target)?.kind === "read");
  // The project's own code may encrypt what never reaches a file. A Skill's may write through a library, unseen.
  const touchesNoFile = changes.length === 0 && ![...inspected.keys()].some((path) => isSkillFile(path, paths));
  for (const lock of locks) {
    if (takesMany || changes.some(isOriginal)) delete lock.harmlessIfConfined;
    else if (touchesNoFile) lock.harmlessIfConfined = true;
  }
}
