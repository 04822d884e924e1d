import { z } from "zod";
import type { Seconds } from "../../base/time.ts";
import type { Envelope } from "../envelope.ts";
import type { Role } from "../names.ts";

/** A trait that holds for every request of an operation, or only for the requests that are envelopes of some types. */
export type RequestTrait = true | { envelopeTypes: readonly Envelope["type"][] };

/** How the gateway and its clients treat an operation. Most operations need none of these. */
export interface Traits {
  /** The operation only takes authority away. It works on a full disk, and no rate limit refuses it. */
  urgent?: true;
  /** The operation makes a login, or makes or ends a credential. The gateway refuses it to a dashboard login. */
  managesCredentials?: true;
  /**
   * An adapter needs the operation to move a device.
   * It has a second allowance, so that a chatty sensor cannot hold up a relock.
   */
  neededForMoves?: true;
  /**
   * A principal that has used up `limits.records_per_day` may still send this, so that
   * "nobody is here" gets through.
   */
  mayOverdraw?: RequestTrait;
  /** The request takes up storage, but may leave no audit row to be charged for. It is charged one record instead. */
  storedWithoutAuditRow?: RequestTrait;
  /** The bulk of the request is not stored, so a large request costs no more records than a small one. */
  bulkNotStored?: true;
  /**
   * How much longer than usual a client waits for the answer.
   * The compiler holds client/transport/timeouts.ts to this.
   */
  extraTimeout?: Seconds;
}

export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> extends Traits {
  /** Shown in the OpenAPI file. */
  summary: string;
  /** The roles that may call the operation. */
  roles: readonly Role[];
  input: Input;
  output: Output;
}

/**
 * Declares an operation.
 * The values of `roles`, `urgent` and `extraTimeout` are kept in its type, for tables that must match them.
 */
export function operation<
  Input extends z.ZodType,
  Output extends z.ZodType,
  Roles extends Role,
  Urgent extends true | undefined = undefined,
  ExtraTimeout extends Seconds | undefined = undefined,
>(declared: Operation<Input, Output> & { roles: readonly Roles[]; urgent?: Urgent; extraTimeout?: ExtraTimeout }) {
  return declared;
}

/** The input or output of an operation that has none. */
export const Nothing = z.strictObject({});
