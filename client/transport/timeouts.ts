import type { Seconds } from "../../core/base/time.ts";
import type { OperationName } from "../../core/protocol/operations/index.ts";

export const BASE_TIMEOUT: Seconds = 10;
const EXTRA_PATIENCE: Partial<Record<OperationName, Seconds>> = {
  reload: 120,
  "credential.rotate": 120,
  "credential.revoke": 120,
  // A policy may have the reviewer asked first.
  send: 60,
  "review.call": 60,
  "audit.verify": 3600,
};

/** How long to wait for the answer to a call, in milliseconds. */
export function timeoutFor(operation: OperationName, input: object): number {
  const waits = "wait_sec" in input ? Number(input.wait_sec) || 0 : (EXTRA_PATIENCE[operation] ?? 0);
  return Math.ceil((BASE_TIMEOUT + waits) * 1000);
}
