// The protocol's constants. They are kept apart from its schemas, because zod takes longer to load than a command
// takes to run.

/** The pattern of an id, as the source of a regular expression. */
export const ID = "[a-z0-9][a-z0-9_-]{0,63}";
export const ACTION = new RegExp(`^(${ID})\\((${ID})\\)$`);
export const ACTION_FORM = "must be verb(device), such as unlock(front_door)";

/**
 * Splits an action such as `unlock(front_door)` into its verb and device.
 * Both are empty if the text is not an action.
 */
export function splitAction(action: string): { verb: string; device: string } {
  const [, verb = "", device = ""] = ACTION.exec(action) ?? [];
  return { verb, device };
}

export const OPEN_STATES = ["submitted", "working", "input-required", "auth-required"] as const;
export const FINAL_STATES = ["completed", "failed", "canceled", "rejected"] as const;

/** Whether a task in this state has ended. */
export const isFinal = (state: string) => FINAL_STATES.some((final) => final === state);

/** The id of the failure when a command needs a lease and has none, or names a lease that has ended. */
export const LEASE = "lease";
