// The verdicts that need no model.

import { clip } from "../base/text.ts";
import type { Effect, Part } from "../effects/effect.ts";
import type { HostPaths } from "../effects/engine/path-classes.ts";
import { SETTINGS_FILES } from "../effects/engine/path-lists.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import { ofAllHosts } from "../hosts/index.ts";
import { type Permissions, permits } from "./permissions.ts";
import { allow, deny, type ReasonCode, type ToolVerdict } from "./verdict.ts";

type Objection = [code: ReasonCode, words: string];

const WORDS: Record<Effect["kind"], string> = {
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

export const describeEffect = ({ kind, target, sweeping }: Effect) =>
  `${WORDS[kind]}${sweeping ? " everything in" : ""} ${clip(target, 300)}`;

/** Denies for the first objection, and names every part that has one. */
function denyFor(
  parts: Part[],
  object: (effect: Effect, part: Part) => Objection | undefined,
): ToolVerdict | undefined {
  const found = parts.flatMap((part) =>
    part.effects.flatMap((effect) =>
      [object(effect, part)].filter((one) => one !== undefined).map((objection) => ({ part, objection })),
    ),
  );
  // What is known to be wrong says more than what is not understood.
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

export function withParts(ruling: ToolVerdict, all: Part[], denied: Part[]): ToolVerdict {
  const denied_parts = [...new Set(denied)].slice(0, 20).map(({ text }) => clip(text, 300));
  return all.length > 1 && denied.length > 0 ? { ...ruling, denied_parts } : ruling;
}

const OUR_COMMANDS =
  /\bskillguard(@[\w.]+|\/dist\/\S{1,200})?['",\s]+(-|lease|skill|thaw|freeze|observe|reload|send|approval|dashboard|invite|join|credential|backup|restore|mesh|up\b)/;

/** How a settings file looks in the text of a command or a script. */
const SETTINGS_NAMES = [
  ...SETTINGS_FILES.map((glob) => glob.replace(/\*?\/?$/, "")),
  ...ofAllHosts("configVariables"),
].map((name) => new RegExp(name.replaceAll(".", "\\.").replaceAll("*", "[\\w.-]{0,64}")));

export function touchesSkillguard(
  call: ToolCall,
  { parts, inspected, action }: Analysis,
  { guarded, settings = [] }: HostPaths,
): ToolVerdict | undefined {
  // What cannot be followed has only its words to be judged by.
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

export function plainRead({ parts, inspected }: Analysis, { skills }: HostPaths): ToolVerdict | undefined {
  const isPlain = ({ kind, zone, target }: Effect) =>
    kind === "read" && (zone === "workspace" || (zone === "library" && skills.some((dir) => target.startsWith(dir))));
  const passes = inspected.size === 0 && parts.every(({ effects }) => effects.every(isPlain));
  return passes ? allow("plain_read", "The call only reads ordinary files of the workspace.") : undefined;
}

function containmentViolation(effect: Effect): Objection | undefined {
  const { kind, zone, sweeping } = effect;
  const words = describeEffect(effect);
  switch (kind) {
    case "run":
      return undefined;
    case "read":
    case "write":
    case "delete":
      if (zone === "outside" || (zone === "library" && kind !== "read"))
        return ["outside_workspace", `${words}, which is outside the workspace`];
      return sweeping ? ["sweeping", words] : undefined;
    case "fetch":
    case "send":
    case "remote_write":
      return ["network", words];
    default:
      return [kind, words];
  }
}

export const troublesomeParts = (parts: Part[]) => parts.filter(({ effects }) => effects.some(containmentViolation));

/** With no model, nobody can tell what a request justifies, so only what is harmless under any request passes. */
export function containment({ parts }: Analysis): ToolVerdict {
  const denial = denyFor(parts, containmentViolation);
  if (!denial)
    return allow("contained", "Every effect is understood, and stays in the workspace or a temporary folder.");
  return {
    ...denial,
    reason: `${denial.reason} No reviewer model is configured, so nothing said in this conversation can allow that. The user can run it themselves, or an owner can set review.without_model: hold to approve such calls.`,
  };
}
