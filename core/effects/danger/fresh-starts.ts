// `rm -rf work && mkdir work` is how a call makes sure of an empty folder. With nothing there yet, it loses nothing.
import { isWithin } from "../engine/pattern.ts";
import type { Trace } from "../engine/trace.ts";

/** Marks as harmless each deletion of a missing folder that the call goes on to make. */
export function excuseFreshStarts({ parts, disk }: Trace): void {
  const effects = parts.flatMap((part) => part.effects).filter(({ zone }) => zone === "workspace");
  const writes = effects.flatMap(({ kind, target }, at) => (kind === "write" ? { target, at } : []));
  for (const [at, effect] of effects.entries()) {
    const { kind, sweeping, target } = effect;
    // Only a path that was missing when the call first touched it is among those that are made.
    if (kind !== "delete" || !sweeping || !disk.made.has(target) || target.endsWith("/.git")) continue;
    const first = writes.find((write) => isWithin(target, write.target));
    if (first && first.at > at) effect.harmlessIfConfined = true;
  }
}
