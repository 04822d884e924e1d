// Where Codex keeps its settings, rules and Skills on this machine.
import { homedir } from "node:os";
import { join } from "node:path";
import { ancestorsOf } from "../shared/files.ts";

export const SYSTEM_FOLDER = "/etc/codex";

export const codexHome = () => process.env.CODEX_HOME || join(homedir(), ".codex");

/** Every folder whose settings may apply to a workspace. */
export const configFolders = (workspace: string) => [
  SYSTEM_FOLDER,
  codexHome(),
  ...ancestorsOf(workspace).map((folder) => join(folder, ".codex")),
];

export const skillRoots = (workspace: string) => [
  ...configFolders(workspace).map((folder) => join(folder, "skills")),
  ...[homedir(), ...ancestorsOf(workspace)].map((folder) => join(folder, ".agents/skills")),
  join(codexHome(), "plugins"),
];
