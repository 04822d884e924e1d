// What a home's folder remembers of moves between machines. It is in no backup, and outlasts a restore.
import { existsSync } from "node:fs";
import { z } from "zod";
import { SkillguardError } from "../../core/base/errors.ts";
import { shellWord } from "../../core/base/text.ts";
import { formatInstant } from "../../core/base/time.ts";
import { parseSource } from "../../core/input/document.ts";
import { readText, writePrivate } from "./files.ts";
import type { Home } from "./layout.ts";

const move = { id: z.string(), at: z.number(), file: z.string() };

/** Why a home must not start: its move file is being written, has been written, or is being restored here. */
const Stage = z.discriminatedUnion("stage", [
  z.object({ ...move, stage: z.enum(["leaving", "left"]) }),
  z.object({ ...move, stage: z.literal("arriving"), restore_id: z.string() }),
]);
export type Stage = z.infer<typeof Stage>;

const MoveRecord = z.object({
  current: Stage.optional(),
  /** The ids of the moves that have left this folder or arrived in it. None of them can arrive here again. */
  finished: z.array(z.string()),
});
export type MoveRecord = z.infer<typeof MoveRecord>;

export function readMoveRecord({ moveRecord }: Home): MoveRecord {
  return existsSync(moveRecord) ? parseSource(readText(moveRecord), moveRecord).as(MoveRecord) : { finished: [] };
}

export function writeMoveRecord({ moveRecord }: Home, record: MoveRecord): void {
  writePrivate(moveRecord, `${JSON.stringify(record)}\n`);
}

/** Throws if the home has moved away, or has only partly arrived. Lock the home first, or a move may begin afterwards. */
export function checkNotMoving(home: Home): void {
  const { current } = readMoveRecord(home);
  if (current) throw new SkillguardError("invalid", describeStage(home, current));
}

export function describeStage({ dir }: Home, { stage, at, file }: Stage): string {
  const name = shellWord(file);
  switch (stage) {
    case "leaving":
      return `${dir} is retired, but its move was interrupted. To finish the move: skillguard backup ${name} --move`;
    case "arriving":
      return `${dir} is not complete, because its restore was interrupted. To finish it: skillguard restore ${name}`;
    case "left":
      return [
        `${dir} is retired: at ${formatInstant(at)} it was written to ${file}, to move to another machine. Two copies of a home must not both run.`,
        "To move it back with its leases and credentials, run skillguard backup FILE --move on the new machine, and restore that file here with --force.",
        `To give up the move, and start here frozen and with new credentials, run: skillguard restore ${name} --force`,
        "If that file is gone, make an ordinary backup of this home, and restore that.",
      ].join("\n");
  }
}
