import { asSkillguardError, SkillguardError } from "../../../core/base/errors.ts";
import type { StallWatch } from "../../../core/base/stalls.ts";
import { formatList, unknownNameMessage } from "../../../core/base/text.ts";
import type { Seconds } from "../../../core/base/time.ts";
import { parseAs } from "../../../core/input/validate.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import { hasPriority } from "../../../core/protocol/operations/flood.ts";
import { type Handlers, isOperation, OPERATIONS, type OperationName } from "../../../core/protocol/operations/index.ts";
import { parseRequest } from "../../../core/protocol/operations/request.ts";
import { type Dispatch, weightOf } from "../../../core/protocol/operations/wire.ts";
import type { Metrics } from "../metrics/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { StoreWatch } from "../upkeep/store-watch.ts";
import type { RateLimit } from "./rate-limit.ts";
import { createRequestQueue } from "./request-queue.ts";

interface Parts {
  handlers: Handlers;
  metrics: Pick<Metrics, "startRequest">;
  rateLimit: Omit<RateLimit, "recordRefusals">;
  storeWatch: Pick<StoreWatch, "markIfUnsaved">;
  stalls: Pick<StallWatch, "longestWait">;
  keyOf(principal: string): string | undefined;
  /** Runs just before each handler. */
  onRequest(caller: Caller): void;
}

/** The path of every request, on either transport: who sent it, whether and when it is served, and then its handler. */
export function createDispatch({ journal, log, config }: GatewayContext, parts: Parts): Dispatch {
  const { handlers, metrics, rateLimit, storeWatch, stalls, keyOf, onRequest } = parts;
  const inTurn = createRequestQueue(rateLimit.chargeTime);

  function identify(id: string): Caller {
    const role = config().principals.get(id)?.role;
    if (!role) throw new SkillguardError("unauthenticated", `${id} is not a principal of this home`);
    return { id, role };
  }

  /** Checks the rate limit, and then serves the request at once or in its sender's turn. */
  function admit(caller: Caller, name: string, body: Uint8Array): Promise<unknown> {
    const isUrgent = caller.role === "owner" && isOperation(name) && OPERATIONS[name].urgent;
    if (!isUrgent) rateLimit.countRequest(caller, name, body.length);
    const waitedUnread = stalls.longestWait();
    if (hasPriority(caller.role)) return handle(caller, name, body, waitedUnread);

    const [key, queuedAt] = [keyOf(caller.id), performance.now()];
    return inTurn(caller.id, weightOf(body.length), async () => {
      if (keyOf(caller.id) !== key)
        throw new SkillguardError("unauthenticated", `the credential of ${caller.id} has been revoked or replaced`);
      rateLimit.checkTime(caller);
      return handle(identify(caller.id), name, body, waitedUnread + (performance.now() - queuedAt) / 1000);
    });
  }

  async function handle(caller: Caller, name: string, body: Uint8Array, waited: Seconds): Promise<unknown> {
    onRequest(caller);
    if (!isOperation(name))
      throw new SkillguardError("not_found", unknownNameMessage("operation", name, Object.keys(OPERATIONS)));
    const { input, urgent } = OPERATIONS[name];
    const given = parseRequest(body);
    rateLimit.spendRoom(caller, name, given, body.length);
    checkRole(caller, name);

    // The table pairs each schema with its handler, which the compiler cannot follow through a variable name.
    const handler = handlers[name] as (input: unknown, caller: Caller, waited: Seconds) => unknown;
    const output = await handler(parseAs<unknown>(input, given, name), caller, waited);
    if (urgent) storeWatch.markIfUnsaved(name, given, caller);
    return output;
  }

  function recordForbidden(actor: string, operation: string, reason: string): void {
    try {
      journal.record({ kind: "forbidden", actor, operation, reason });
    } catch (error) {
      log.error(
        { event: "fault", operation, err: error },
        `could not record that ${operation} was refused to ${actor}`,
      );
    }
  }

  return async (principal, name, body) => {
    const caller = identify(principal);
    const finish = metrics.startRequest(isOperation(name) ? name : "other");
    try {
      const output = await admit(caller, name, body);
      finish("ok");
      return output;
    } catch (cause) {
      const error = asSkillguardError(cause);
      finish(error.code);
      if (error.code === "internal")
        log.error({ event: "fault", operation: name, err: cause }, `${name} failed: ${error.message}`);
      if (error.code === "forbidden") recordForbidden(principal, name, error.message);
      throw error;
    }
  };
}

function checkRole({ id, role }: Caller, name: OperationName): void {
  const { roles } = OPERATIONS[name];
  if (roles.includes(role)) return;
  throw new SkillguardError(
    "forbidden",
    `${name} is for the role ${formatList(roles, "or")}, and ${id} has the role ${role}`,
  );
}
