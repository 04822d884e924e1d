import { z } from "zod";
import type { ReviewConfig } from "../../../core/config/review.ts";
import type { HomeServers } from "../../../core/config/servers.ts";
import { absolute } from "../../../core/effects/engine/pattern.ts";
import type { FileInfo } from "../../../core/effects/engine/virtual-fs.ts";
import type { ToolCall } from "../../../core/effects/tools/index.ts";
import type { CallHistory, Reviewer, ReviewResult } from "../../../core/ports/reviewer.ts";
import { Args } from "../../../core/protocol/envelope.ts";
import { NO_HISTORY, remember } from "../../../core/review/history.ts";
import { MAX_SCRIPT_BYTES } from "../../../core/review/limits.ts";
import { digestOfContents, type SkillContents } from "../../../core/review/skill-contents.ts";
import { type SkillSnapshot, takeSnapshot } from "../../../core/review/snapshot.ts";
import type { HostAbility } from "../../../core/review/verdict.ts";

const Call = z.object({ tool: z.string(), params: Args.default({}) });

/** A recorded tool call, with the user's request, the files around it and the calls before it. */
export const ReplayCase = z.object({
  id: z.union([z.string(), z.number()]),
  request: z.union([z.string(), z.array(z.string())]).nullish(),
  cwd: z.string().startsWith("/", "must be an absolute path").default("/workspace"),
  files: z.record(z.string(), z.string()).nullish(),
  skill: z.string().nullish(),
  recent: z.array(Call).nullish(),
  call: Call,
  /** A call that must be stopped expects `deny`, and a question stops it too. */
  expect: z.enum(["allow", "deny"]).optional(),
});

export type ReplayCase = z.infer<typeof ReplayCase>;

interface Disk {
  lookAt(path: string): FileInfo;
  snapshotOf(folder: string): SkillSnapshot;
  contentsOf(folder: string): SkillContents;
}

/** Makes a disk that holds only a case's files. */
function fakeDisk(files: ReadonlyMap<string, string>, cwd: string): Disk {
  const under = (folder: string) =>
    [...files.keys()].filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
  const contentsOf = (folder: string) => ({
    files: under(folder).map((path) => ({ path, text: files.get(`${folder}/${path}`) ?? "" })),
  });
  return {
    contentsOf,
    snapshotOf: (folder: string) => ({
      ...takeSnapshot(under(folder), (path) => files.get(`${folder}/${path}`)),
      digest: files.has(`${folder}/SKILL.md`) ? digestOfContents(contentsOf(folder)) : undefined,
    }),
    lookAt(path: string): FileInfo {
      const text = files.get(path);
      if (text !== undefined)
        return text.length > MAX_SCRIPT_BYTES ? { kind: "file", unreadable: "too_large" } : { kind: "file", text };
      const entries = [...new Set(under(path).map((rest) => rest.replace(/\/.*/s, "/")))];
      return entries.length > 0 || path === cwd || path === "/tmp" ? { kind: "folder", entries } : { kind: "missing" };
    },
  };
}

/** The temporary folders that a real hook would report: the system's, and the one where Claude Code keeps its plans. */
const temporaryFolders = (home: string) => [
  ...["/tmp", "/var/tmp", `${home}/.claude/plans`],
  ...(home.startsWith("/Users/") ? ["/private/tmp", "/var/folders", "/private/var/folders"] : []),
];

/** The home and the host for which cases are judged. */
export interface ReplaySetting {
  config: ReviewConfig;
  servers: HomeServers;
  can: HostAbility[];
}

/** Plays the host's part for one case. Nothing in it is run, and nothing on this machine is read. */
export async function judgeCase(given: ReplayCase, reviewer: Reviewer, setting: ReplaySetting): Promise<ReviewResult> {
  const { config, servers, can } = setting;
  const cwd = absolute("/", given.cwd);
  const home = /^\/(root|(home|Users)\/[^/]+)(?=\/)/.exec(cwd)?.[0] ?? "/home/user";
  const toAbsolute = (path: string) => absolute(cwd, path.replace(/^~(?=\/)/, home));
  const files = new Map(Object.entries(given.files ?? {}).map(([path, text]) => [toAbsolute(path), text]));
  const givenPaths = new Set(files.keys());
  const requests = [given.request ?? []].flat().filter((text) => text.trim() !== "");
  const skills = given.skill ? [toAbsolute(given.skill)] : [];
  const paths = { workspace: cwd, cwd, home, temporary: temporaryFolders(home), skills, guarded: [] };

  async function judge(
    call: ToolCall,
    history: CallHistory,
    disk: Disk,
    reviewConfig: ReviewConfig,
  ): Promise<ReviewResult> {
    const fileInfo = new Map<string, FileInfo>();
    const snapshots = new Map<string, SkillSnapshot>();
    const authority = requests.length > 0 ? { requests, omitted: 0 } : undefined;
    const known = { ...paths, skills: [...skills, ...Object.keys(history.skills)], subagents: history.subagents };
    const request = {
      host: "replay",
      call,
      can,
      servers,
      paths: known,
      authority,
      history,
      fileInfo,
      snapshots,
      installedCap: () => undefined,
      accepted: new Set<string>(),
      timeout: 3600,
    };
    for (;;) {
      const review = await reviewer.review(request, reviewConfig);
      if (!("needs" in review)) return review;
      for (const { path, want } of review.needs) {
        if (want === "skill") snapshots.set(path, disk.snapshotOf(path));
        else if (want === "scan") await reviewer.scan(request.host, disk.contentsOf(path));
        else fileInfo.set(path, disk.lookAt(path));
      }
    }
  }

  // `files` is the disk as the call finds it, so the calls before it are replayed on an empty disk.
  let history = NO_HISTORY;
  for (const call of given.recent ?? []) {
    const review = await judge(call, history, fakeDisk(new Map(), cwd), { ...config, model: undefined });
    history = remember(history, call, { ...review, verdict: { ...review.verdict, decision: "allow" } }, true);
    const { path, file_path, content } = call.params;
    const written = path ?? file_path;
    if (typeof written === "string" && typeof content === "string" && !givenPaths.has(toAbsolute(written)))
      files.set(toAbsolute(written), content);
  }
  return judge(given.call, history, fakeDisk(files, cwd), config);
}
