import { codeOf } from "../../../core/base/errors.ts";
import type { Dispatch } from "../../../core/protocol/operations/wire.ts";
import type { Facts } from "../authority/facts.ts";

/** Found without parsing, since the body may not be JSON: Python, for one, writes a bare NaN. */
const FACT_NAME = /"fact"\s*:\s*"([^"]{1,128})"/;

/** Withdraws a principal's last value of a fact when its next `observe` of that fact is too malformed to reach the handler. */
export function withdrawingOnRefusal(dispatch: Dispatch, facts: Pick<Facts, "withdraw">): Dispatch {
  return async (...request) => {
    const [principal, operation, body] = request;
    try {
      return await dispatch(...request);
    } catch (error) {
      const isMalformed = operation === "observe" && (codeOf(error) === "invalid" || codeOf(error) === "too_large");
      const fact = isMalformed && FACT_NAME.exec(new TextDecoder().decode(body))?.[1];
      if (fact) facts.withdraw(fact, principal);
      throw error;
    }
  };
}
