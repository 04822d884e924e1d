// The words that every program shares, apart from their schemas, which take longer to load than a command takes to run.
export const ID = "[a-z0-9][a-z0-9_-]{0,63}";
export const ACTION = new RegExp(`^(${ID})\\((${ID})\\)$`);
export const ACTION_FORM = "must be verb(device), such as unlock(front_door)";

/** Both are empty if it is no action. */
export function splitAction(action: string): { verb: string; device: string } {
  const [, verb = "", device = ""] = ACTION.exec(action) ?? [];
  return { verb, device };
}

export const OPEN_STATES = ["submitted", "working", "input-required", "auth-required"] as const;
export const FINAL_STATES = ["completed", "failed", "canceled", "rejected"] as const;

export const isFinal = (state: string) => FINAL_STATES.some((final) => final === state);

/** The id under which `lease: required`, and any dead lease, fails. */
export const LEASE = "lease";
