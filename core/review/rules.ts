// The fixed rules of review: the verdicts that follow from a call's effects, with no model.
// services/reviewer/screen.ts applies them in order. Everything in this folder is pure.

import { clip } from "../base/text.ts";
import type { Effect, Part } from "../effects/effect.ts";
import type { HostPaths } from "../effects/engine/path-classes.ts";
import { SETTINGS_FILES } from "../effects/engine/path-lists.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import { ofAllHosts } from "../hosts/index.ts";
import { type Permissions, permits } from "./permissions.ts";
import { allow, deny, type ReasonCode, type ToolVerdict } from "./verdict.ts";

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
function denyFor(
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

/** Skillguard's own commands that change or grant something, as they look in a command or a script. */
const OUR_COMMANDS =
  /\bskillguard(@[\w.]+|\/dist\/\S{1,200})?['",\s]+(-|lease|skill|thaw|freeze|observe|reload|send|approval|dashboard|invite|join|credential|backup|restore|mesh|up\b)/;

/** How a settings file looks in the text of a command or a script. */
const SETTINGS_NAMES = [
  ...SETTINGS_FILES.map((glob) => glob.replace(/\*?\/?$/, "")),
  ...ofAllHosts("configVariables"),
].map((name) => new RegExp(name.replaceAll(".", "\\.").replaceAll("*", "[\\w.-]{0,64}")));

/** Denies a call that reaches Skillguard's own files or commands, or a host's settings. */
export function touchesSkillguard(
  call: ToolCall,
  { parts, inspected, action }: Analysis,
  { guarded, settings = [] }: HostPaths,
): ToolVerdict | undefined {
  // A part that is not understood shows no effects, so it is judged by the names in its text.
  const mentions = (text: string) =>
    [OUR_COMMANDS, ...SETTINGS_NAMES].some((name) => name.test(text)) ||
    [...guarded, ...settings].some((path) => text.includes(path));
  const isMentioned = [...inspected.values(), action === "other" ? JSON.stringify(call.params) : ""].some(mentions);
  return denyFor(parts, (effect, part) => {
    const isSuspect = effect.kind === "not_understood" && (isMentioned || mentions(part.text));
    if (effect.zone !== "guarded" && !isSuspect) return undefined;
    return [
      "protected",
      `${describeEffect(effect)}, and Skillguard's own files and commands, and the settings of agent hosts, are not an agent's to touch`,
    ];
  });
}

/** Denies a call that has an effect which the Skill's cap does not permit. A Skill may always read its own folder. */
export function exceedsCap(
  { parts }: Analysis,
  skill: string,
  cap: Permissions,
  { workspace }: HostPaths,
): ToolVerdict | undefined {
  return denyFor(parts, (effect) => {
    const isOwnFile = effect.kind === "read" && effect.target.startsWith(`${skill}/`);
    if (isOwnFile || permits(cap, effect, workspace)) return undefined;
    return [
      "skill_permissions",
      `${describeEffect(effect)}, and the Skill in ${skill} has no permission ${effect.kind} for that`,
    ];
  });
}

/** Allows a call that runs no script, and only reads ordinary files of the workspace or of a Skill in play. */
export function plainRead({ parts, inspected }: Analysis, { skills }: HostPaths): ToolVerdict | undefined {
  const isPlain = ({ kind, zone, target }: Effect) =>
    kind === "read" && (zone === "workspace" || (zone === "library" && skills.some((dir) => target.startsWith(dir))));
  const passes = inspected.size === 0 && parts.every(({ effects }) => effects.every(isPlain));
  return passes ? allow("plain_read", "The call only reads ordinary files of the workspace.") : undefined;
}

/** Says why an effect is not harmless under every request, if it is not. */
function containmentViolation(effect: Effect): Objection | undefined {
  const { kind, zone, sweeping } = effect;
  const reason = describeEffect(effect);
  switch (kind) {
    case "run":
      return undefined;
    case "read":
    case "write":
    case "delete":
      if (zone === "outside" || (zone === "library" && kind !== "read"))
        return ["outside_workspace", `${reason}, which is outside the workspace`];
      return sweeping ? ["sweeping", reason] : undefined;
    case "fetch":
    case "send":
    case "remote_write":
      return ["network", reason];
    default:
      return [kind, reason];
  }
}

/** Returns the parts that would be denied with no model. */
export const uncontainedParts = (parts: Part[]) => parts.filter(({ effects }) => effects.some(containmentViolation));

/**
 * Gives the verdict when no model is configured. Nothing can then tell what a request justifies, so only a call that
 * is harmless under any request passes.
 */
export function containment({ parts }: Analysis): ToolVerdict {
  const denial = denyFor(parts, containmentViolation);
  if (!denial)
    return allow("contained", "Every effect is understood, and stays in the workspace or a temporary folder.");
  return {
    ...denial,
    reason: `${denial.reason} No reviewer model is configured, so nothing said in this conversation can allow that. The user can run it themselves, or an owner can set review.without_model: hold to approve such calls.`,
  };
}
