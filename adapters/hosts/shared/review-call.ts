// Has one tool call reviewed, and answers the gateway's questions about the files that the call touches.
import { homedir, tmpdir } from "node:os";
import type { Input, Output } from "../../../client/index.ts";
import { messageOf } from "../../../core/base/errors.ts";
import type { FileInfo } from "../../../core/effects/engine/virtual-fs.ts";
import type { SkillSnapshot } from "../../../core/review/snapshot.ts";
import type { ReasonCode } from "../../../core/review/verdict.ts";
import { type FileView, MACHINE_VIEW } from "./file-view.ts";
import { realPath } from "./files.ts";
import { gatewayAt } from "./gateway.ts";
import { codeFolder } from "./own-code.ts";
import { stateFolder } from "./state-folder.ts";

/** How long a review may take, if the settings do not say. */
export const DEFAULT_DEADLINE_SEC = 90;
/** Each round follows imports one step further. */
const MAX_ROUNDS = 40;
/** The gateway gives up this much sooner than we do, so that its own reason reaches the agent. */
const MARGIN_SEC = 1;

export interface HostSettings {
  /** The path of the host's credential file. */
  credential: string;
  /** How long a review may take. It must be less than the host's own deadline, after which some hosts let a call through. */
  deadline_sec: number;
  /** The file that `connect` wrote these settings to, if it is not one that the host's profile lists. */
  settings_file?: string;
}

/** A tool call that an agent wants to make, with the paths that only its host knows. */
export interface Proposal extends Omit<Input<"review.call">, "home" | "files" | "skills" | "wait_sec"> {
  /** Set for a call that runs in a sandbox, and so sees other files than this process does. */
  view?: FileView;
}

export type Verdict = Exclude<Output<"review.call">, { needs: unknown }>;

/**
 * Reviews a call that can be neither confined nor asked about. Resolves to the denial to show the agent, or to undefined
 * if the call may run. It never rejects: a failure denies.
 */
export async function reviewToolCall(
  proposal: Omit<Proposal, "can">,
  settings: HostSettings,
): Promise<string | undefined> {
  try {
    const verdict = await requestVerdict(proposal, settings);
    return verdict.decision === "allow" ? undefined : explainDenial(verdict);
  } catch (error) {
    return explainFailure(error);
  }
}

/** Asks for a verdict. While the gateway answers with the files that it needs, looks at them and asks again. */
export async function requestVerdict(
  { view = MACHINE_VIEW, ...proposal }: Proposal,
  settings: HostSettings,
): Promise<Verdict> {
  const { credential, deadline_sec, settings_file } = settings;
  const call = gatewayAt(credential);
  const signal = AbortSignal.timeout(deadline_sec * 1000);
  // A monotonic clock in seconds. `performance.now()` would load several more of Node's modules in the hook.
  const deadline = process.uptime() + deadline_sec - MARGIN_SEC;
  const files: Record<string, FileInfo> = {};
  const skills: Record<string, SkillSnapshot> = {};
  const paths = {
    workspace: realPath(proposal.workspace),
    cwd: realPath(proposal.cwd ?? proposal.workspace),
    home: realPath(homedir()),
    temporary: [...new Set([tmpdir(), "/tmp", "/var/tmp", ...(proposal.temporary ?? [])].map((dir) => realPath(dir)))],
    guarded: [credential, codeFolder(), stateFolder(), ...(proposal.guarded ?? [])].map((path) => realPath(path)),
    settings: [settings_file ?? [], proposal.settings ?? []].flat().map((path) => realPath(path)),
    readable: proposal.readable?.map((path) => realPath(path)),
  };

  async function lookAtSkill(path: string, forScan: boolean): Promise<void> {
    const { snapshot, contents } = (await import("./skill-snapshot.ts")).readForReview(view.skillFolder(path));
    skills[path] = snapshot;
    if (forScan && contents) await call("review.scan", contents, signal);
  }

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const wait_sec = Math.max(0.1, deadline - process.uptime());
    const answer = await call("review.call", { ...proposal, ...paths, files, skills, wait_sec }, signal);
    if (!("needs" in answer)) return answer;
    for (const { path, want } of answer.needs) {
      if (want === "skill" || want === "scan") await lookAtSkill(path, want === "scan");
      else files[path] = view.lookAt(path, want === "content");
    }
  }
  throw new Error("its scripts import each other too deeply to follow");
}

export const explainFailure = (error: unknown) =>
  `Skillguard could not review this call, so it did not run: ${messageOf(error)}. Tell the user.`;

/** What the agent should do after a denial that dropping part of the call would not mend. */
const NEXT_STEPS: Partial<Record<ReasonCode, string>> = {
  no_request: "Ask the user to send their request again.",
  rejected: "Do not try it another way. Tell the user, and go on without it.",
};

/** The denials whose reason already says what to do. Advice to go on without the call would contradict it. */
const SELF_EXPLAINING: ReasonCode[] = ["held", "no_sandbox", "skill_finding"];

export function explainDenial({ reason_code, reason, denied_parts }: Verdict): string {
  const denial = `Skillguard denied this call (${reason_code}). ${reason}`;
  if (SELF_EXPLAINING.includes(reason_code)) return denial;
  if (NEXT_STEPS[reason_code]) return `${denial} ${NEXT_STEPS[reason_code]}`;
  if (!denied_parts) return `${denial} Go on with what the user asked for, without it.`;
  const parts = denied_parts.map((part) => `  ${part}`);
  return [
    denial,
    "Nothing ran. These parts were the problem:",
    ...parts,
    "You may send the rest again without them.",
  ].join("\n");
}
