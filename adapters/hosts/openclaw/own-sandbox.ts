// Where an agent in OpenClaw's own sandbox, a container, sees its workspace.
import { join, relative } from "node:path";
import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import type { FileView } from "../shared/file-view.ts";
import { isWithin, lookAt, realPath } from "../shared/files.ts";
import type { Api, HookContext } from "./api.ts";

/** Lists the folders at which this call sees the workspace. There are none unless it runs in OpenClaw's sandbox. */
export function workspaceMounts({ config, runtime }: Api, context: HookContext, params: JsonObject): string[] {
  const { agentId = "main", sessionKey = "" } = context;
  const setting = (...keys: string[]): Json | undefined =>
    readPath(config, ["agents", "entries", agentId, "sandbox", ...keys]) ??
    readPath(config, ["agents", "defaults", "sandbox", ...keys]);
  // Only OpenClaw knows which sessions are sandboxed in a mode other than "all". For a version that cannot be asked,
  // the setting decides.
  const isSandboxed =
    runtime?.sandbox?.resolveWorkspaceAuthority({ config, agentId: context.agentId, sessionKey }).sandboxed ??
    setting("mode") === "all";
  const leavesSandbox = params.elevated || params.host === "gateway" || params.host === "node";
  if (!isSandboxed || leavesSandbox) return [];
  return [
    String(setting("docker", "workdir") ?? "/workspace"),
    ...(setting("workspaceAccess") === "ro" ? ["/agent"] : []),
  ];
}

/** Returns the view of a call that sees the workspace at these mounts. `workspace` must be a real path. */
export function containerView(mounts: string[], workspace: string): FileView {
  function toLocalPath(path: string): string {
    const mount = isWithin(workspace, path) ? undefined : mounts.find((folder) => isWithin(folder, path));
    return mount === undefined ? path : join(workspace, relative(mount, path));
  }
  return {
    skillFolder: toLocalPath,
    lookAt(path, withContent) {
      const local = toLocalPath(path);
      // To the analysis, a mount is a link to the workspace.
      return { ...lookAt(local, withContent), ...(local !== path && { real: realPath(local) }) };
    },
  };
}
