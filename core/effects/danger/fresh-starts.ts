// `rm -rf work && mkdir work` is how a call makes sure of an empty folder. With nothing there yet, it loses nothing.
import { isWithin } from "../engine/pattern.ts";
import type { Trace } from "../engine/trace.ts";

/** Marks as harmless each deletion of a missing folder that the call goes on to make. */
export function excuseFreshStarts({ parts, disk }: Trace): void {
  const effects = parts.flatMap((part) => part.effects).filter(({ zone }) => zone === "workspace");
  for (const [at, effect] of effects.entries()) {
    const { kind, sweeping, target } = effect;
    // Only a path that was missing when the call first touched it is among those that are made.
    if (kind !== "delete" || !sweeping || !disk.made.has(target)) continue;
    const [earlier, later] = [effects.slice(0, at), effects.slice(at + 1)].map((some) =>
      some.some((other) => other.kind === "write" && isWithin(target, other.target)),
    );
    if (later && !earlier) effect.harmlessIfConfined = true;
  }
}
