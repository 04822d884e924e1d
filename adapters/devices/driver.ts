// The contract between a driver and the rest of the adapter.

import type { JsonObject } from "../../core/base/json.ts";
import type { Seconds } from "../../core/base/time.ts";
import type { Values } from "../../core/devices/kind.ts";

export interface Report {
  state: string;
  /**
   * The device itself has just said this: it is not a retained message, a replay or an echo. Only a live report
   * confirms a move.
   */
  live: boolean;
  /**
   * A hub has answered from its own memory of the device. That counts as live, unless the last move ended as unknown.
   */
  secondHand?: boolean;
  /** Why the device is offline or, in a live report, why it will not obey. */
  trouble?: string;
  /** The device has just turned a command down, for this reason. `state` is only what it reported before. */
  refusal?: string;
  door?: "open" | "closed" | "unknown";
  attributes?: JsonObject;
  /** The numbers that go with the state, in Skillguard's own units. The gateway shows them in `state`. */
  values?: Values;
  /** The smallest change to a value that the device can make, if the driver knows it. */
  step?: number;
  /** Whether a cover's motor is running. It is undefined if the cover does not say. */
  isMoving?: boolean;
}

/** What a message says about a device, before anyone has judged whether the message is live. */
export type Status = Pick<Report, "state" | "attributes" | "values" | "step" | "isMoving">;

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
  /** Call this right before the write, with no `await` between. It throws if the grant has lapsed. */
  begin(): void;
}

/** Talks to one device. What a move means, and when it is confirmed, is the same for all drivers: see device.ts. */
export interface Driver {
  /**
   * Sends the move to the device once: it is never retained, queued or retried. Throws `NotMoved` if the device
   * refused.
   */
  write(move: Move): void | Promise<void>;
  /** Asks the device to report its state, if it can be asked. */
  refresh?(): void | Promise<void>;
  /** Says whether the device reliably switches itself off after exactly this long, when given that as `offAfter`. */
  canTime?(seconds: Seconds): boolean;
  /** Gives a likely reason why the last write got no report, with what to do about it. */
  explainSilence?(isEverHeard: boolean): string | undefined;
  stop?(): void | Promise<void>;
}

/** Thrown when the device has certainly not moved. After `begin`, any other error leaves the outcome open. */
export class NotMoved extends Error {}
