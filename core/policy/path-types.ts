import { WEEKDAYS } from "../base/calendar.ts";
import { unknownNameMessage } from "../base/text.ts";
import { type Config, messagingPrincipals } from "../config/resolve.ts";
import { findVerb, statesOf, type Verb } from "../devices/verbs.ts";
import type { ValueType } from "../input/value-type.ts";
import { below, splitFactPath } from "./paths.ts";
import type { SkillRules } from "./schema.ts";

export interface PathType extends ValueType {
  /** Set if the path can be missing. It is advice for the author of a deny rule that reads the path. */
  missing?: string;
  isInstant?: boolean;
  /** The ids that the path can hold today. Unlike `values`, these come and go with the config. */
  ids?: string[];
}

/** Gives the type at a path, or the reason why that path may not be read. */
export type TypeAt = (path: string) => PathType | string;

const USE_A_GUARD = "State it as a guard instead";

const groupHasNoState = (id: string) => `${id} is a group, and only a device has a state. Name each member instead`;

/** Returns the types of the paths that one action's policy can read. */
export function typesFor(action: string, { states }: SkillRules, config: Config): TypeAt {
  const verb = findVerb(config.devices, action);
  const ownState = states.length > 0 ? ({ type: "string", values: states } as const) : "this Skill has no states";
  return (path) =>
    path === "state.skill" ? ownState : typeAt(path, config, typeof verb === "string" ? { args: new Map() } : verb);
}

function typeAt(path: string, config: Config, verb: Pick<Verb, "args">): PathType | string {
  const argument = below("envelope.payload.args", path);
  if (argument !== undefined) {
    const type = verb.args.get(argument);
    if (!type) return unknownNameMessage("argument", argument, verb.args.keys());
    return { ...type, missing: type.optional ? USE_A_GUARD : undefined };
  }

  const device = below("state.devices", path);
  if (device !== undefined) {
    if (config.groups.has(device)) return groupHasNoState(device);
    const found = config.devices.get(device);
    return found
      ? { type: "string", values: statesOf(found) }
      : unknownNameMessage("device", device, config.devices.keys());
  }

  const builtIn = builtInPaths(config);
  const type = builtIn.get(path);
  if (type) return type;
  if (/^envelope\.(timestamp|payload|id|task_id|context_id|parent_task_id|hop_count)(\.|$)/.test(path)) {
    return `${path} is the sender's own claim, so it cannot be evidence. Of the payload, only args may be read`;
  }
  if (/^(envelope|state\.(lease|clock))(\.|$)/.test(path)) return unknownNameMessage("path", path, builtIn.keys());
  return factType(path, config);
}

function factType(path: string, config: Config): PathType | string {
  const { fact: name, aspect } = splitFactPath(path);
  const fact = config.facts.get(name);
  if (!fact) {
    if (config.devices.has(name)) return `${name} is a device, and not a fact. Its state is state.devices.${name}`;
    return config.groups.has(name) ? groupHasNoState(name) : unknownNameMessage("fact", name, config.facts.keys());
  }
  switch (aspect) {
    case "value":
      return {
        ...fact,
        missing: fact.initial === undefined ? `Give ${name} an initial value in the config` : undefined,
      };
    case "source":
      return { type: "string", ids: fact.sources, missing: USE_A_GUARD };
    case "per_source":
      return `each source's report can be read only by a quorum on state.${name}`;
    case "observed_at":
      return { type: "number", isInstant: true, missing: USE_A_GUARD };
  }
}

function builtInPaths(config: Config): Map<string, PathType> {
  const senders = messagingPrincipals(config);
  const missing = USE_A_GUARD;
  return new Map<string, PathType>([
    ["envelope.sender_id", { type: "string", ids: senders }],
    ["envelope.origin_id", { type: "string", ids: senders }],
    ["envelope.recipient_id", { type: "string", ids: [...config.devices.keys()] }],
    ["envelope.type", { type: "string", values: ["command"] }],
    ["state.current_commit", { type: "string" }],
    ["state.clock.weekday", { type: "string", values: WEEKDAYS }],
    ["state.clock.hour", { type: "number", min: 0, max: 24 }],
    ["state.clock.minute", { type: "number", min: 0, max: 60 }],
    ["state.lease.id", { type: "string", missing }],
    ["state.lease.issuer", { type: "string", ids: config.owners, missing }],
    ["state.lease.grantee", { type: "string", ids: senders, missing }],
    ["state.lease.scope", { type: "list", missing }],
    ["state.lease.base_commit", { type: "string", missing }],
    ["state.lease.granted_at", { type: "number", isInstant: true, missing }],
    ["state.lease.expires_at", { type: "number", missing }],
    ["state.lease.uses_left", { type: "number", missing }],
  ]);
}
