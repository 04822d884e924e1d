import type { JsonObject } from "../../core/base/json.ts";
import type { Seconds } from "../../core/base/time.ts";

export interface Report {
  state: string;
  /** The device has just said so itself: this is no retained message, replay or echo. Only such a report confirms. */
  live: boolean;
  /** A hub has answered from its own memory of the device. That will do, unless a move has left it in doubt. */
  secondHand?: boolean;
  /** Why it is offline or, in a live report, why it will not do as it was told. */
  trouble?: string;
  /** The device has just turned a command down, for this reason. `state` is only what it reported before. */
  refusal?: string;
  door?: "open" | "closed" | "unknown";
  attributes?: JsonObject;
}

export type OnReport = (report: Report) => void;

export const offline = (trouble: string): Report => ({ state: "offline", live: false, trouble });

/** For a device that is between two states, or whose last message could not be used. It can still be commanded. */
export const UNKNOWN: Report = { state: "unknown", live: false };

export interface Move {
  /** A relay's driver sees only `on` and `off`. */
  verb: string;
  args: JsonObject;
  /** For a relay with a timer of its own: when to switch off again. */
  offAfter?: Seconds;
  /** To be called right before the write, with no wait between. It throws if the move is no longer permitted. */
  begin(): void;
}

/** How to talk to one device. What a move means, and when it is confirmed, is the same for all and is not here. */
export interface Driver {
  /** Writes once: never retained, queued or retried. After `begin`, it throws `NotMoved` if the device refused. */
  write(move: Move): void | Promise<void>;
  /** Asks the device to report its state, if it can be asked. */
  refresh?(): void | Promise<void>;
  /** Whether the device can be relied on to switch itself off after just this long, when given it as `offAfter`. */
  canTime?(seconds: Seconds): boolean;
  /** A likely reason why the last write got no report, with what to do about it. */
  explainSilence?(isEverHeard: boolean): string | undefined;
  stop?(): void | Promise<void>;
}

export class NotMoved extends Error {}
