// The checks that policies, transitions and house-wide rules have in common.
import { formatCount, formatList, unknownNameMessage } from "../base/text.ts";
import type { Config } from "../config/resolve.ts";
import { findVerb } from "../devices/verbs.ts";
import type { Issue, Path } from "../input/issues.ts";
import { splitAction } from "../protocol/constants.ts";
import { type Approval, approvalsOf, notAnApproval } from "./approval.ts";
import { checkPredicate } from "./check-predicate.ts";
import type { TypeAt } from "./path-types.ts";
import { below } from "./paths.ts";
import { type Condition, mapPredicates } from "./predicate.ts";

/** Puts `path` in front of each issue's own path. */
export function* under(path: Path, issues: Iterable<Issue>): Generator<Issue> {
  for (const issue of issues) yield { ...issue, path: [...path, ...issue.path] };
}

/** Says what is wrong with an action on one device. `written` is another action if the device came from a group. */
export function actionError(action: string, written: string, { devices, groups }: Config): string | undefined {
  const { device } = splitAction(action);
  if (!devices.has(device)) return unknownNameMessage("device", device, [...devices.keys(), ...groups.keys()]);
  const verb = findVerb(devices, action);
  if (typeof verb !== "string") return undefined;
  return written === action ? verb : `${written} includes ${action}, but ${verb}`;
}

/** Checks every predicate in a list of conditions. The issues' paths start at the list. */
export function checkConditions(conditions: Condition[], isDeny: boolean, typeAt: TypeAt, config: Config): Issue[] {
  const issues: Issue[] = [];
  for (const [index, condition] of conditions.entries()) {
    mapPredicates(condition, (predicate, path) => {
      issues.push(...under([index, ...path], checkPredicate(predicate, isDeny, typeAt, config)));
      return predicate;
    });
  }
  return issues;
}

/** Checks the key `approval`. The issues' paths start at that key. */
export function* checkApproval(holder: { approval?: Approval }, typeAt: TypeAt, config: Config): Generator<Issue> {
  if (typeof holder.approval === "object" && !holder.approval.when && !holder.approval.count)
    yield { path: [], message: `approval ${notAnApproval({})}` };
  const { owners } = config;
  // Reading a lease makes the gateway demand one, and an approval must not change who needs a lease.
  const withoutLease: TypeAt = (path) =>
    below("state.lease", path) ? "approval.when cannot read the lease. Use envelope.sender_id instead" : typeAt(path);

  for (const { count, when = [] } of approvalsOf(holder)) {
    yield* under(["when"], checkConditions(when, false, withoutLease, config));
    if (count <= owners.length) continue;
    const has = `${formatCount(owners.length, "owner")} (${formatList(owners, "and")})`;
    yield {
      path: ["count"],
      message: `${count} owners can never approve, because this home has ${has}. Lower count, or add a principal with role: owner`,
    };
  }
}
