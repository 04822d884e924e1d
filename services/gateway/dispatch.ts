import { asSkillguardError, SkillguardError } from "../../core/errors.ts";
import { parseJson } from "../../core/input/json-text.ts";
import { parseAs } from "../../core/input/shape.ts";
import type { Caller } from "../../core/names.ts";
import { type Handlers, isOperation, OPERATIONS, type OperationName } from "../../core/operations/index.ts";
import { type Dispatch, MAX_REQUEST_BYTES, tooLarge } from "../../core/operations/wire.ts";
import { listed, unknown } from "../../core/words.ts";
import type { Ground } from "./ground.ts";
import type { Metrics } from "./metrics.ts";
import type { RateLimit } from "./rate-limit.ts";
import type { StoreWatch } from "./store-watch.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The path of every request, on either transport: who, whether, what, and then the handler. */
export function createDispatch(
  { journal, log, config }: Ground,
  handlers: Handlers,
  metrics: Metrics,
  rateLimit: Pick<RateLimit, "spendTime" | "spendRoom">,
  storeWatch: Pick<StoreWatch, "markIfUnsaved">,
  onRequest: (caller: Caller) => void,
): Dispatch {
  async function handle(caller: Caller, name: OperationName, body: Uint8Array): Promise<unknown> {
    const { roles, input, urgent } = OPERATIONS[name];
    const given = decode(body);
    rateLimit.spendRoom(caller, name, given, body.length);
    if (!roles.includes(caller.role)) {
      throw new SkillguardError(
        "forbidden",
        `${name} is for the role ${listed(roles, "or")}, and ${caller.id} has the role ${caller.role}`,
      );
    }
    // The table pairs each schema with its handler, which the compiler cannot follow through a variable name.
    const handler = handlers[name] as (input: unknown, caller: Caller) => unknown;
    const output = await handler(parseAs<unknown>(input, given, name), caller);
    if (urgent) storeWatch.markIfUnsaved(name, given, caller);
    return output;
  }

  return async (principal, name, body) => {
    const role = config().principals.get(principal)?.role;
    if (!role) throw new SkillguardError("unauthenticated", `${principal} is not a principal of this home`);
    const caller = { id: principal, role };
    const finish = metrics.startRequest(isOperation(name) ? name : "other");
    try {
      rateLimit.spendTime(caller, body.length);
      onRequest(caller);
      if (!isOperation(name))
        throw new SkillguardError("not_found", unknown("operation", name, Object.keys(OPERATIONS)));
      const output = await handle(caller, name, body);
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
}

function decode(body: Uint8Array): unknown {
  if (body.length > MAX_REQUEST_BYTES) throw tooLarge();
  if (body.length === 0) return {};
  let text: string;
  try {
    text = utf8.decode(body);
  } catch (cause) {
    throw new SkillguardError("invalid", "the request is not valid UTF-8", { cause });
  }
  return parseJson(text, "the request");
}
