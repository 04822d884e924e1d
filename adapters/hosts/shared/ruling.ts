// Turns the gateway's verdict on a tool call into what a host must do: block it, ask about it, or change its parameters.
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { JsonObject } from "../../../core/base/json.ts";
import { type HostProfile, type Tool, toolIn } from "../../../core/hosts/profile.ts";
import type { HostAbility, ReasonCode } from "../../../core/review/verdict.ts";
import { commandThroughRunner, sandboxProblem, temporaryFolderOf } from "../../sandbox/index.ts";
import { type ConfinedView, confinedView } from "./file-view.ts";
import { realPath } from "./files.ts";
import {
  explainDenial,
  explainFailure,
  type HostSettings,
  type Proposal,
  requestVerdict,
  type Verdict,
} from "./review-call.ts";

/** The reasons for which a command may be denied unconfined, and yet allowed in the sandbox. */
const MENDED_BY_SANDBOX: ReasonCode[] = ["not_understood", "network"];

/** What a host is able to do with one call, beyond allowing and denying it. */
export interface Abilities {
  profile: HostProfile;
  /** Whether the host runs shell calls on this machine, outside any sandbox of its own, and lets them be rewritten. */
  rewrites: boolean;
  /** Whether it would rewrite this shell call, but for a rule of the host's own that names one of its commands. */
  isLeftToOwnRule?: boolean;
  /** Whether the host lets a file tool be pointed at a cleaned copy of a Skill's file. By default, if it `rewrites`. */
  redirects?: boolean;
  /** Whether the host will show a prompt, and run the call only after a yes. */
  asks: boolean;
  /** Whether the host's prompt has room for all that the user must see to answer this question. By default it has. */
  canShow?(ask: Verdict): boolean;
}

/** The call may run, but only after a yes to `question`, and only with `changes` made to its parameters. */
export interface Permit {
  question?: string;
  changes?: JsonObject;
  /** The changes point the call at the cleaned text of a Skill. */
  isCleaned?: true;
}

export type Ruling = { denial: string } | Permit;

/** Has a call reviewed for a host with these abilities. It never rejects: a failure denies. */
export async function ruleOn(proposal: Proposal, abilities: Abilities, settings: HostSettings): Promise<Ruling> {
  try {
    return await requestRuling(proposal, abilities, settings);
  } catch (error) {
    return { denial: explainFailure(error) };
  }
}

async function requestRuling(proposal: Proposal, abilities: Abilities, settings: HostSettings): Promise<Ruling> {
  const { session, workspace } = proposal;
  const { credential } = settings;
  const tool = toolIn(abilities.profile, proposal.tool);
  const hasSandbox = abilities.rewrites && sandboxProblem() === undefined;
  const shell = hasSandbox ? shellCallOf(tool, proposal.params) : undefined;
  const confines = tool?.kind === "shell" ? shell !== undefined : hasSandbox;
  // Only Linux's sandbox can show a call another folder as /tmp.
  const hasOwnTmp = confines && process.platform === "linux";
  const view = hasOwnTmp ? confinedView(realPath(temporaryFolderOf(credential, session)), workspace) : undefined;
  const paths = view ? pathsOf(tool, proposal.params, view) : {};
  const cleans = tool?.kind === "shell" ? abilities.rewrites : (abilities.redirects ?? abilities.rewrites);
  const can: Record<HostAbility, boolean> = { confine: confines, ask: abilities.asks, clean: cleans };

  const verdict = await requestVerdict(
    {
      ...proposal,
      params: { ...proposal.params, ...paths },
      can: (["confine", "ask", "clean"] as const).filter((ability) => can[ability]),
      // Any other tool, such as a patch, is not redirected, and so it finds the machine's files.
      ...(view && (shell || Object.keys(paths).length > 0) && { view }),
    },
    settings,
  );
  const { decision, reason, ticket, cleaned } = verdict;
  if (decision !== "allow" && !(decision === "ask" && abilities.asks)) return { denial: denialFor(verdict, abilities) };
  const question = decision === "ask" ? reason : undefined;
  // A yes to half of a question is no yes. Without `ask`, the gateway puts the question to an owner.
  if (question !== undefined && abilities.canShow?.(verdict) === false)
    return requestRuling(proposal, { ...abilities, asks: false }, settings);

  if (cleaned) (await import("./cleaned-copies.ts")).keepCleanedCopies(cleaned.texts);
  const permit: Permit = { question, ...(cleaned && { isCleaned: true }) };
  if (ticket === undefined)
    return { ...permit, changes: cleaned?.params ?? (view && redirections(paths, proposal, view, verdict)) };
  if (!shell) throw new Error("it may run only in the sandbox, and this host cannot put it there");
  const { command } = (cleaned && shellCallOf(tool, cleaned.params)) ?? shell;
  return { ...permit, changes: shell.runInstead(commandThroughRunner({ credential, session, ticket, command })) };
}

/** In `rm -rf build && make`, a rule about `rm` also keeps `make` out of the sandbox, in which it could have run. */
function denialFor(verdict: Verdict, { isLeftToOwnRule, profile }: Abilities): string {
  const denial = explainDenial(verdict);
  if (!isLeftToOwnRule || !verdict.denied_parts || !MENDED_BY_SANDBOX.includes(verdict.reason_code)) return denial;
  return `${denial}\nOne of ${profile.name}'s own rules kept this whole call out of the sandbox. A part that no such rule names may run if you send it by itself.`;
}

interface ShellCall {
  command: string;
  /** Returns the changes to the call's parameters that make it run another command. */
  runInstead(command: string): JsonObject;
}

/** Returns undefined unless the call runs exactly one line of shell. */
function shellCallOf(tool: Tool | undefined, params: Proposal["params"]): ShellCall | undefined {
  if (tool?.kind !== "shell") return undefined;
  const given = (names: readonly string[] = []) => names.filter((name) => params[name] !== undefined);
  const [name = "", ...others] = given(tool.command);
  const command = params[name];
  if (typeof command !== "string" || others.length > 0) return undefined;
  // A variable such as NODE_OPTIONS would act on the runner, outside the sandbox. The runner sets the variables inside.
  const withoutEnv = Object.fromEntries(given(tool.env).map((env) => [env, {}]));
  return { command, runInstead: (other) => ({ ...withoutEnv, [name]: other }) };
}

/**
 * Returns a file tool's paths by parameter, as a confined call would name them. An agent learns where its /tmp really
 * is from a tool's output, and that place is otherwise protected.
 */
function pathsOf(tool: Tool | undefined, params: Proposal["params"], view: ConfinedView): Record<string, string> {
  const names = tool && "path" in tool ? tool.path : [];
  return Object.fromEntries(
    names.flatMap((name) => {
      const path = params[name];
      return typeof path === "string" ? [[name, view.toConfinedPath(path)]] : [];
    }),
  );
}

/** Points a file tool at the files that review looked at, so that it and the shell share one /tmp. */
function redirections(
  paths: Record<string, string>,
  { params, workspace, cwd = workspace }: Proposal,
  view: ConfinedView,
  { confining }: Verdict,
): JsonObject | undefined {
  const absolute = (path: string) => resolve(cwd, path.replace(/^~(?=\/|$)/, homedir()));
  const changes = Object.entries(paths).flatMap(([name, path]) => {
    const local = view.toLocalPath(absolute(path));
    if (local === undefined) throw new Error(`the links in ${path} form a loop`);
    const isThereAlready = local === realPath(absolute(String(params[name])));
    // If the gateway confines nothing, the shell will look for a new file in the machine's /tmp.
    return isThereAlready || (!confining && !existsSync(local) && path === params[name]) ? [] : [[name, local]];
  });
  if (changes.length === 0) return undefined;
  mkdirSync(view.folder, { recursive: true, mode: 0o700 });
  return Object.fromEntries(changes);
}
