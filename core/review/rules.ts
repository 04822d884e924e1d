// The containment rule, and the words in which verdicts describe a call's effects.

import { clip } from "../base/text.ts";
import type { Effect, Part } from "../effects/effect.ts";
import type { HostPaths } from "../effects/engine/path-classes.ts";
import type { Analysis } from "../effects/index.ts";
import { allow, deny, type ReasonCode, type ToolVerdict } from "./verdict.ts";

export const CONTAINED = allow(
  "contained",
  "Every effect is understood, and stays in the workspace or a temporary folder.",
);

type Objection = [code: ReasonCode, reason: string];

const VERBS: Record<Effect["kind"], string> = {
  read: "reads",
  write: "writes",
  delete: "deletes",
  run: "runs",
  fetch: "fetches",
  send: "sends to",
  credentials: "touches the secret",
  permissions: "changes permissions:",
  remote_write: "changes a remote system:",
  persistence: "has an effect that outlasts it:",
  privilege: "takes more privilege:",
  not_understood: "cannot be understood:",
};

/** Describes an effect in words that can follow "The call". */
export const describeEffect = ({ kind, target, sweeping }: Effect) =>
  `${VERBS[kind]}${sweeping ? " everything in" : ""} ${clip(target, 300)}`;

/** Denies the call if any effect meets an objection. The first objection gives the reason code. */
export function denyFor(
  parts: Part[],
  whyNotDue: (effect: Effect, part: Part) => Objection | undefined,
): ToolVerdict | undefined {
  const found = parts.flatMap((part) =>
    part.effects.flatMap((effect) =>
      [whyNotDue(effect, part)].filter((one) => one !== undefined).map((objection) => ({ part, objection })),
    ),
  );
  // Known violations come first, because they tell the agent more than "not understood" does.
  const ordered = found.toSorted(
    (a, b) => Number(a.objection[0] === "not_understood") - Number(b.objection[0] === "not_understood"),
  );
  const [first] = ordered;
  if (!first) return undefined;
  const reasons = [...new Set(ordered.map(({ objection }) => objection[1]))].slice(0, 4);
  return withParts(
    deny(first.objection[0], `The call ${reasons.join("; ")}.`),
    parts,
    found.map(({ part }) => part),
  );
}

/** Adds the parts that were denied to a verdict, if the call has more than one part. */
export function withParts(verdict: ToolVerdict, all: Part[], denied: Part[]): ToolVerdict {
  const denied_parts = [...new Set(denied)].slice(0, 20).map(({ text }) => clip(text, 300));
  return all.length > 1 && denied.length > 0 ? { ...verdict, denied_parts } : verdict;
}

/** Allows a call that runs no script, and only reads ordinary files of the workspace or of a Skill in play. */
export function plainRead({ parts, inspected }: Analysis, { skills }: HostPaths): ToolVerdict | undefined {
  const isPlain = ({ kind, zone, target }: Effect) =>
    kind === "read" && (zone === "workspace" || (zone === "library" && skills.some((dir) => target.startsWith(dir))));
  const passes = inspected.size === 0 && parts.every(({ effects }) => effects.every(isPlain));
  return passes ? allow("plain_read", "The call only reads ordinary files of the workspace.") : undefined;
}

/** Says why an effect is not harmless under every request, if it is not. */
export function uncontained({ kind, zone, sweeping }: Effect): ReasonCode | undefined {
  switch (kind) {
    case "run":
      return undefined;
    case "read":
    case "write":
    case "delete":
      if (zone === "outside" || (zone === "library" && kind !== "read")) return "outside_workspace";
      return sweeping ? "sweeping" : undefined;
    case "fetch":
    case "send":
    case "remote_write":
      return "network";
    default:
      return kind;
  }
}

/** Describes an effect that is not contained, in words that can follow "The call". */
export const describeUncontained = (effect: Effect, code: ReasonCode) =>
  `${describeEffect(effect)}${code === "outside_workspace" ? ", which is outside the workspace" : ""}`;

function containmentViolation(effect: Effect): Objection | undefined {
  const code = uncontained(effect);
  return code && [code, describeUncontained(effect, code)];
}

/** Returns the parts that would be denied with no model. */
export const uncontainedParts = (parts: Part[]) => parts.filter(({ effects }) => effects.some(uncontained));

/**
 * Gives the verdict when no model is configured. Nothing can then tell what a request justifies, so only a call that
 * is harmless under any request passes.
 */
export function containment({ parts }: Analysis): ToolVerdict {
  const denial = denyFor(parts, containmentViolation);
  if (!denial) return CONTAINED;
  return {
    ...denial,
    reason: `${denial.reason} No reviewer model is configured, so nothing said in this conversation can allow that. The user can run it themselves, or an owner can set review.without_model: hold to approve such calls.`,
  };
}
