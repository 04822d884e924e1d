// Keeps the changes that make the home safer in memory while the disk refuses them, and writes them when it can.
import Sqlite from "better-sqlite3";
import { SkillguardError } from "../../core/base/errors.ts";
import type { Durability, Records, Store, Transaction } from "../../core/ports/store.ts";
import { createOverlay } from "./overlay.ts";

/** A failed attempt that took longer than this is followed by a pause, so that trying cannot take up the gateway's time. */
const SLOW_ATTEMPT_MS = 50;
const PAUSE_PER_MS_SPENT = 10;

interface Disk {
  records: Records;
  transaction: Transaction;
  /** Makes a write that changes nothing, to learn whether the disk takes writes. */
  probe(): void;
  /** Puts one of SQLite's errors in an owner's words. */
  explain(error: Error): string;
}

export interface Backlog extends Pick<Store, "transaction" | "urgentTransaction" | "hasBacklog" | "recover"> {
  /** The records on the disk, with the backlog's changes laid over them. */
  records: Records;
  /** Why the last write failed, until `recover` finds that writes work again. */
  failure(): string | undefined;
}

/**
 * Creates the store's two kinds of transaction. An urgent transaction that cannot be written joins the backlog, and an
 * ordinary one is refused.
 */
export function createBacklog(disk: Disk): Backlog {
  let backlogDurability: Durability = "lazy";
  let current: "ordinary" | "urgent" | undefined;
  let failure: string | undefined;
  let nextAttempt = 0;

  const hasBacklog = (): boolean => overlay.size() > 0;
  const overlay = createOverlay(disk.records, () => current === "urgent" || hasBacklog());

  function noteFailure(error: unknown): void {
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    failure = disk.explain(error);
  }

  /** Tries a write, unless a slow failure calls for a pause. Returns whether the write succeeded. */
  function attempt(durability: Durability, write: () => void): boolean {
    const began = performance.now();
    if (began < nextAttempt) return false;
    try {
      disk.transaction(durability, write);
      return true;
    } catch (error) {
      noteFailure(error);
      const spent = performance.now() - began;
      if (spent > SLOW_ATTEMPT_MS) nextAttempt = began + spent * PAUSE_PER_MS_SPENT;
      return false;
    }
  }

  function writeBacklog(): void {
    if (hasBacklog() && !attempt(backlogDurability, overlay.write)) return;
    overlay.truncate(0);
    backlogDurability = "lazy";
  }

  function refusal(cause?: unknown): SkillguardError {
    return new SkillguardError("unavailable", `nothing was done, because it could not be recorded: ${failure}`, {
      cause,
    });
  }

  /** Runs `work` inside the current transaction. */
  function join<T>(durability: Durability, work: () => T): T {
    if (current === "ordinary") return disk.transaction(durability, work);
    if (durability === "synced") backlogDurability = "synced";
    return work();
  }

  return {
    hasBacklog,
    failure: () => failure,
    records: overlay.records,

    transaction(durability, work) {
      if (current) return join(durability, work);
      writeBacklog();
      if (hasBacklog()) throw refusal();
      try {
        current = "ordinary";
        return disk.transaction(durability, work);
      } catch (error) {
        noteFailure(error);
        throw refusal(error);
      } finally {
        current = undefined;
      }
    },

    // The work always goes through memory first, so that a full disk runs the same code as a healthy disk.
    urgentTransaction(durability, work) {
      if (current) return join(durability, work);
      const sizeBefore = overlay.size();
      try {
        current = "urgent";
        return join(durability, work);
      } catch (error) {
        overlay.truncate(sizeBefore);
        throw error;
      } finally {
        current = undefined;
        writeBacklog();
      }
    },

    recover() {
      if (failure === undefined) return;
      writeBacklog();
      if (!hasBacklog() && attempt("lazy", disk.probe)) failure = undefined;
    },
  };
}
