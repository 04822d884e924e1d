// Finds the deny rules on a device's state that may let a command through while that state is unknown.
import type { HouseRule } from "./house-rules.ts";
import { compileCondition } from "./operators.ts";
import { below } from "./paths.ts";
import type { Condition } from "./predicate.ts";

/** Returns the device whose state a deny reads, and whether the deny matches while that device is in some state. */
function deviceIn(deny: Condition): { device: string; matches(state: string): boolean } | undefined {
  const device = "field" in deny ? below("state.devices", deny.field) : undefined;
  if (device === undefined) return undefined;
  const holds = compileCondition(deny);
  return {
    device,
    matches: (state) => holds({ envelope: {}, state: { devices: { [device]: state } }, now: 0, owners: [] }),
  };
}

/** Says when a deny fails to match, if it does. `others` are denies that may match in its place. */
export function gapWhileUnknown(deny: Condition, others: Condition[] = []): string | undefined {
  const { device } = deviceIn(deny) ?? {};
  const isCovered = [deny, ...others]
    .map(deviceIn)
    .some((other) => other && other.device === device && other.matches("unknown"));
  if (device === undefined || isCovered) return undefined;
  return `does not match while ${device} is unknown or offline, unless it matched the last known state`;
}

/** Words the warnings about some house-wide rules. Such a rule has no guards, so the advice is to turn the deny round. */
export function houseRuleWarnings(rules: readonly HouseRule[]): string[] {
  const advice = "To block then too, deny every state but the one that you want, with op: neq";
  const warnings = rules.flatMap(({ id, deny: denies }) =>
    denies
      .flatMap((deny) => gapWhileUnknown(deny, denies) ?? [])
      .map((gap) => `a deny of the house-wide rule ${id} ${gap}. ${advice}`),
  );
  return [...new Set(warnings)];
}
