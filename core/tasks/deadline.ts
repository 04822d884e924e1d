import { formatDuration, type Instant } from "../base/time.ts";
import type { Failure } from "./task.ts";

/** Fails a request whose sender gave a deadline that has passed. Both times are on the gateway's clock. */
export function deadlineFailures(deadline: Instant | undefined, now: Instant): Failure[] {
  if (deadline === undefined || now < deadline) return [];
  const late = `it arrived ${formatDuration(now - deadline)} after its deadline, so nothing was done`;
  return [{ id: "deadline", reason: `${late}; send a new one if it is still wanted` }];
}
