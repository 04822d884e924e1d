import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { MIB } from "../../../core/base/sizes.ts";

/**
 * Returns the text of a small, ordinary file, or undefined if the path is anything else or cannot be read.
 * An agent may have put a pipe there, which must not hold the network up.
 */
export function readSmallFile(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    const stats = fstatSync(file);
    return stats.isFile() && stats.size <= MIB ? readFileSync(file, "utf8").replace(/^\ufeff/, "") : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
