import { SkillguardError } from "../../../core/base/errors.ts";
import type { Instant } from "../../../core/base/time.ts";
import { deadlineFailures } from "../../../core/tasks/deadline.ts";

/** The refusal of a request that came too late. Its body has not been read, so it says nothing about that body. */
export class DeadlineError extends SkillguardError {}

/** Throws if the request has a deadline, and that has passed. */
export function checkDeadline(deadline: Instant | undefined, now: Instant): void {
  const [failure] = deadlineFailures(deadline, now);
  if (failure) throw new DeadlineError("invalid", failure.reason);
}
