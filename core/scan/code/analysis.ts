// Runs the analysis of tool calls on an imagined machine, which holds the Skill and an empty workspace.
import type { Effect } from "../../effects/effect.ts";
import type { HostPaths } from "../../effects/engine/path-classes.ts";
import type { FileInfo } from "../../effects/engine/virtual-fs.ts";
import { analyse } from "../../effects/index.ts";
import type { SkillFile } from "../finding.ts";

export const WORKSPACE = "/workspace";
export const HOME = "/home/user";
export const SKILL = "/opt/skills/scanned";

const PATHS: HostPaths = {
  host: "claude-code",
  workspace: WORKSPACE,
  cwd: WORKSPACE,
  home: HOME,
  temporary: ["/tmp", "/var/tmp"],
  skills: [SKILL],
  guarded: [],
  confined: true,
  asks: true,
};

/** A disk that has an answer for every path, so that the analysis never has to ask and start again. */
class Disk extends Map<string, FileInfo> {
  override get(path: string): FileInfo {
    return super.get(path) ?? { kind: "missing" };
  }
}

/** Returns a function that lists the effects of a command line, on a machine whose Skill has these files. */
export function analyserFor(files: SkillFile[]): (command: string) => Effect[] {
  const disk = new Disk([WORKSPACE, HOME, SKILL, "/tmp"].map((path) => [path, { kind: "folder", entries: [] }]));
  for (const { path, text } of files) disk.set(`${SKILL}/${path}`, { kind: "file", text });
  return (command) =>
    analyse({ tool: "Bash", params: { command } }, PATHS, disk).parts.flatMap(({ text, effects }) =>
      effects.map((effect) => ({ command: text, ...effect })),
    );
}
