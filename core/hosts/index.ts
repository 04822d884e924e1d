// Every host that Skillguard knows. The files of all of them are protected, whichever one makes the call.
import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { GEMINI } from "./gemini.ts";
import { HERMES } from "./hermes.ts";
import { OPENCLAW } from "./openclaw.ts";
import { OPENCODE } from "./opencode.ts";
import { OTHER_AGENTS } from "./other-agents.ts";
import { type HostProfile, type Tool, toolIn } from "./profile.ts";

export const HOSTS = {
  "claude-code": CLAUDE_CODE,
  openclaw: OPENCLAW,
  codex: CODEX,
  gemini: GEMINI,
  opencode: OPENCODE,
  hermes: HERMES,
};

export type HostId = keyof typeof HOSTS;

export const HOST_IDS = Object.keys(HOSTS) as [HostId, ...HostId[]];

type ListName = Exclude<keyof HostProfile, "name" | "tools">;

/** Returns one of the profiles' lists, joined across all hosts. */
export const ofAllHosts = (list: ListName): string[] => [
  ...new Set([...Object.values(HOSTS), OTHER_AGENTS].flatMap((profile) => profile[list] ?? [])),
];

export const HOST_BINARIES = ofAllHosts("binaries");

/** The profile of the host that a request names, or all profiles if it names none. */
const profilesFor = (host: HostId | undefined) => (host ? [HOSTS[host]] : Object.values(HOSTS));

/** Whether the host sets this environment variable to the workspace. */
export const isWorkspaceVariable = (name: string, host: HostId | undefined) =>
  profilesFor(host).some(({ workspaceVariables }) => workspaceVariables?.includes(name));

/**
 * Joins two hosts' tools of one name, so that the parameters of both are judged. If they differ in kind, the first
 * wins.
 */
function merge(first: Tool, second: Tool): Tool {
  if (first.kind !== second.kind) return first;
  const lists = Object.entries(second)
    .filter(([, value]) => Array.isArray(value))
    .map(([key, value]) => [key, [...new Set([...(Reflect.get(first, key) ?? []), ...value])]]);
  return { ...first, ...Object.fromEntries(lists) };
}

/** Looks up a tool by name, in any letter case. With no host, the tools of that name in all profiles are merged. */
export function findTool(name: string, host: HostId | undefined): Tool | undefined {
  const [first, ...others] = profilesFor(host).flatMap((profile) => toolIn(profile, name) ?? []);
  return first && others.reduce(merge, first);
}
