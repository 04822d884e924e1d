import { homedir, tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Input } from "../../../client/index.ts";
import { messageOf } from "../../../core/base/errors.ts";
import { isWithin } from "../../../core/effects/engine/pattern.ts";
import type { FileInfo } from "../../../core/effects/engine/virtual-fs.ts";
import type { SkillSnapshot } from "../../../core/review/snapshot.ts";
import type { ToolVerdict } from "../../../core/review/verdict.ts";
import { lookAt, realPath, snapshotOf } from "./files.ts";
import { gatewayAt } from "./gateway.ts";

/** Each round follows imports one step further. */
const MAX_ROUNDS = 40;
/** The gateway gives up this much sooner than we do, so that its own reason reaches the agent. */
const MARGIN_SEC = 1;
const OUR_CODE = fileURLToPath(new URL("../../..", import.meta.url)).replace(/\/$/, "");

export interface HostSettings {
  credential: string;
  /** Shorter than the host's own deadline, after which some hosts let a call through. */
  deadline_sec: number;
  /** The file that `connect` wrote these settings to, if it is not one that the host's profile lists. */
  settings_file?: string;
}

export interface Proposal extends Omit<Input<"review.call">, "home" | "files" | "skills" | "wait_sec"> {
  /** The folders at which a sandboxed call sees the workspace. */
  mounts?: string[];
}

/** Resolves to what to tell the agent if the call is denied, and otherwise to nothing. It never rejects: doubt denies. */
export async function reviewToolCall(proposal: Proposal, settings: HostSettings): Promise<string | undefined> {
  try {
    const ruling = await ask(proposal, settings);
    return ruling.decision === "allow" ? undefined : explain(ruling);
  } catch (error) {
    return `Skillguard could not review this call, so it did not run: ${messageOf(error)}. Tell the user.`;
  }
}

/** Where a path that a sandboxed call names is on this machine. */
function outsideSandbox(path: string, mounts: string[], workspace: string): string {
  const mount = isWithin(workspace, path) ? undefined : mounts.find((folder) => isWithin(folder, path));
  return mount === undefined ? path : join(workspace, relative(mount, path));
}

async function ask({ mounts = [], ...proposal }: Proposal, settings: HostSettings): Promise<ToolVerdict> {
  const { credential, deadline_sec, settings_file } = settings;
  const call = gatewayAt(credential);
  const signal = AbortSignal.timeout(deadline_sec * 1000);
  const due = performance.now() / 1000 + deadline_sec - MARGIN_SEC;
  const files: Record<string, FileInfo> = {};
  const skills: Record<string, SkillSnapshot> = {};
  const machine = {
    workspace: realPath(proposal.workspace),
    cwd: realPath(proposal.cwd ?? proposal.workspace),
    home: realPath(homedir()),
    temporary: [...new Set([tmpdir(), "/tmp", "/var/tmp", ...(proposal.temporary ?? [])].map((dir) => realPath(dir)))],
    guarded: [credential, OUR_CODE, ...(proposal.guarded ?? [])].map((path) => realPath(path)),
    settings: [settings_file ?? [], proposal.settings ?? []].flat().map((path) => realPath(path)),
    readable: proposal.readable?.map((path) => realPath(path)),
  };

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const wait_sec = Math.max(0.1, due - performance.now() / 1000);
    const answer = await call("review.call", { ...proposal, ...machine, files, skills, wait_sec }, signal);
    if (!("needs" in answer)) return answer;
    for (const { path, want } of answer.needs) {
      const local = outsideSandbox(path, mounts, machine.workspace);
      if (want === "skill") skills[path] = snapshotOf(local);
      // To the analysis, a mount is a link to the workspace.
      else files[path] = { ...lookAt(local, want === "content"), ...(local !== path && { real: realPath(local) }) };
    }
  }
  throw new Error("its scripts import each other too deeply to follow");
}

function explain({ reason_code, reason, denied_parts }: ToolVerdict): string {
  const denial = `Skillguard denied this call (${reason_code}). ${reason}`;
  if (reason_code === "no_request") return `${denial} Ask the user to send their request again.`;
  if (!denied_parts) return `${denial} Go on with what the user asked for, without it.`;
  const parts = denied_parts.map((part) => `  ${part}`);
  return [
    denial,
    "Nothing ran. These parts were the problem:",
    ...parts,
    "You may send the rest again without them.",
  ].join("\n");
}
