// The denials that nobody can lift: not the user, an owner's rule or a model.
import { coversHost, isLoopback, splitHost } from "../base/servers.ts";
import type { Effect } from "../effects/effect.ts";
import { SETTINGS_FILES } from "../effects/engine/path-lists.ts";
import { ofAllHosts } from "../hosts/index.ts";
import { isHeldBySandbox } from "./asking/concerns.ts";
import type { Facts, SkillCap } from "./facts.ts";
import { permits } from "./permissions.ts";
import { denyFor, describeEffect } from "./rules.ts";
import { deny, type ToolVerdict } from "./verdict.ts";

const NO_REQUEST = deny(
  "no_request",
  "No request from the user is on record for this conversation, and no standing authority covers it.",
);

const NO_SANDBOX = deny(
  "no_sandbox",
  "review.confine is required, and the host cannot run this call in a sandbox. `skillguard doctor`, on the host's machine, says how to mend that.",
);

/** Skillguard's own commands that change or grant something, as they look in a command or a script. */
const OUR_COMMANDS =
  /\bskillguard(@[\w.]+|\/dist\/\S{1,200})?['",\s]+(-|lease|skill|thaw|freeze|suspend|resume|discover|observe|reload|send|approval|dashboard|invite|join|credential|backup|restore|mesh|undo|up\b)/;

/** How a settings file looks in the text of a command or a script. */
const SETTINGS_NAMES = [
  ...SETTINGS_FILES.map((glob) => glob.replace(/\*?\/?$/, "")),
  ...ofAllHosts("configVariables"),
].map((name) => new RegExp(name.replaceAll(".", "\\.").replaceAll("*", "[\\w.-]{0,64}")));

/** Returns the first of these denials that applies to a call. */
export function refusalOf(facts: Facts): ToolVerdict | undefined {
  const { analysis, paths, caps, requests, config } = facts;
  const lacksSandbox = config.confine === "required" && analysis.action === "command" && !paths.confined;
  return (
    touchesSkillguard(facts) ??
    (paths.asks ? reachesDevices(facts) : undefined) ??
    caps.map((cap) => exceedsCap(facts, cap)).find(Boolean) ??
    (requests ? undefined : NO_REQUEST) ??
    (lacksSandbox ? NO_SANDBOX : undefined)
  );
}

/** Denies a call that reaches Skillguard's own files or commands, or a host's settings. */
function touchesSkillguard({ call, analysis, paths }: Facts): ToolVerdict | undefined {
  const { guarded, settings = [], confined } = paths;
  // A part that is not understood shows no effects, so it is judged by the names in its text.
  // The sandbox keeps a call from a host's settings, and a project about such a host names them all the time.
  const names = confined ? [OUR_COMMANDS] : [OUR_COMMANDS, ...SETTINGS_NAMES];
  const mentions = (text: string) =>
    names.some((name) => name.test(text)) || [...guarded, ...settings].some((path) => text.includes(path));
  const params = analysis.action === "other" ? JSON.stringify(call.params) : "";
  // The sandbox keeps a script from whatever it merely mentions.
  const isMentioned = !confined && [...analysis.inspected.values(), params].some(mentions);
  const isGuarded = ({ zone }: Effect) => zone === "guarded";
  const suspects = new Set(analysis.parts.filter(({ text }) => isMentioned || mentions(text)));
  return denyFor(analysis.parts, (effect, part) => {
    const isSuspect = effect.kind === "not_understood" && suspects.has(part) && !part.effects.some(isGuarded);
    if (!isGuarded(effect) && !isSuspect) return undefined;
    return [
      "protected",
      `${describeEffect(effect)}, and Skillguard's own files and commands, and the settings of agent hosts, are not an agent's to touch`,
    ];
  });
}

/** Denies a call that goes straight to the gateway, its broker or a device, and so around every policy. */
function reachesDevices({ analysis, requested, paths, servers }: Facts): ToolVerdict | undefined {
  const unaliased = (host: string) => (isLoopback(host) ? host.replace(splitHost(host).name, "localhost") : host);
  const isForbidden = (host: string) => servers.forbidden.some((own) => coversHost(unaliased(own), unaliased(host)));
  return denyFor(analysis.parts, (effect, part) => {
    const staysInSandbox = paths.confined && isHeldBySandbox(effect) && !requested.includes(part);
    if (staysInSandbox || effect.writtenIn !== undefined || !effect.hosts?.some(isForbidden)) return undefined;
    return [
      "protected",
      `${describeEffect(effect)}, which is the gateway or one of the home's devices. Use \`skillguard send\` to work a device`,
    ];
  });
}

/** Denies a call that has an effect which a Skill's cap does not permit. A Skill may always read its own folder. */
function exceedsCap({ analysis, requested, paths }: Facts, { skill, cap }: SkillCap): ToolVerdict | undefined {
  // The cap narrows the sandbox, which then holds a program that is not understood to the cap as well.
  const mayRunAnything = cap.run === true && cap.not_understood !== false;
  const isHeld = (effect: Effect) => isHeldBySandbox(effect) || (effect.kind === "not_understood" && mayRunAnything);
  return denyFor(analysis.parts, (effect, part) => {
    const isOwnFile = effect.kind === "read" && effect.target.startsWith(`${skill}/`);
    if (isOwnFile || effect.writtenIn !== undefined || permits(cap, effect, paths.workspace)) return undefined;
    if (paths.confined && isHeld(effect) && !requested.includes(part)) return undefined;
    return [
      "skill_permissions",
      `${describeEffect(effect)}, and the Skill in ${skill} has no permission ${effect.kind} for that`,
    ];
  });
}
