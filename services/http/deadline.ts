import type { FastifyRequest } from "fastify";
import { SkillguardError } from "../../core/base/errors.ts";
import { OPERATIONS } from "../../core/protocol/operations/index.ts";
import type { Dispatch } from "../../core/protocol/operations/wire.ts";
import { deadlineFailures } from "../../core/tasks/deadline.ts";

/** Throws if the request has a `Skillguard-Deadline` header whose time has passed on the gateway's clock. */
export async function checkDeadline({ headers }: FastifyRequest, principal: string, dispatch: Dispatch): Promise<void> {
  const deadline = headers["skillguard-deadline"];
  if (deadline === undefined) return;
  if (!/^\d+(\.\d+)?$/.test(String(deadline)))
    throw new SkillguardError("invalid", "Skillguard-Deadline must be a time in epoch seconds, such as hello gives");

  const { now } = OPERATIONS.hello.output.parse(await dispatch(principal, "hello", new Uint8Array()));
  const [late] = deadlineFailures(Number(deadline), now);
  if (late) throw new SkillguardError("invalid", late.reason);
}
