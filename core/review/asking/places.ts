// Turns the paths that people write, in a request, a rule or a cap, into paths on the host's machine.
import type { HostPaths } from "../../effects/engine/path-classes.ts";
import { absolute, isWithin } from "../../effects/engine/pattern.ts";
import { createVirtualFs, type FileInfo, type VirtualFs } from "../../effects/engine/virtual-fs.ts";

export interface Places extends Pick<VirtualFs, "wanted" | "resolve"> {
  /** Makes a path absolute. It may start at `~`, and otherwise starts at `from`, by default the workspace. */
  locate(path: string, from?: string): string;
  /**
   * Follows the links in these paths. A path inside the workspace, or inside another of them, is kept as it is, because
   * the agent could have made it a link to anywhere.
   */
  resolveAll(paths: string[]): string[];
  isFolder(path: string): boolean;
}

export function createPlaces({ home, workspace }: HostPaths, files: ReadonlyMap<string, FileInfo>): Places {
  const { wanted, resolve, look } = createVirtualFs(files, []);
  return {
    wanted,
    resolve,
    locate: (path, from = workspace) =>
      absolute(
        from,
        path.replace(/^~(?=\/|$)/, () => home),
      ),
    resolveAll(paths) {
      const isAgents = (path: string) => [workspace, ...paths].some((other) => other !== path && isWithin(other, path));
      return [...new Set(paths.map((path) => (isAgents(path) ? path : resolve(path))))];
    },
    isFolder: (path) => look(path, "place")?.kind === "folder" && resolve(path) === path,
  };
}
