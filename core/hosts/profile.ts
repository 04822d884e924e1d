// The shape of a host profile: what Skillguard knows about one program that runs agents.
// Profiles are plain data and import nothing else, because a hook loads them for every tool call.

/** The names that a parameter may have. Every name that a call gives is judged. A dot reaches into an object. */
export type ParamNames = readonly string[];

/** What a tool does, and which of its parameters say to what. */
export type ToolAction =
  /** Runs a command, which is either a line of shell or a list of a program and its arguments. */
  | { kind: "shell"; command: ParamNames; cwd?: ParamNames; env?: ParamNames }
  /** Runs JavaScript inside the host. */
  | { kind: "code"; code: ParamNames }
  | { kind: "read"; path: ParamNames }
  | { kind: "write"; path: ParamNames; content: ParamNames }
  | { kind: "edit"; path: ParamNames }
  /** Applies a patch that names its files in lines such as `*** Update File: a.txt`. */
  | { kind: "patch"; patch: ParamNames }
  /** Lists the names of files. */
  | { kind: "list"; path: ParamNames; glob?: ParamNames }
  /** Searches the contents of files. */
  | { kind: "search"; path: ParamNames; glob: ParamNames }
  | { kind: "fetch"; target: ParamNames }
  | { kind: "browse"; target: ParamNames }
  /** Sends a message, which leaves the conversation unless `agent` names one of its own sub-agents. */
  | { kind: "message"; to?: ParamNames; agent?: ParamNames }
  | { kind: "schedule"; what: ParamNames }
  /** Starts a sub-agent on this host, whose own calls are reviewed under the same request. */
  | { kind: "delegate"; cwd?: ParamNames }
  /** Loads a Skill, which may make the host run commands. */
  | { kind: "skill"; name: ParamNames; args: ParamNames }
  /** Changes the host's settings or plugins. */
  | { kind: "configure" }
  /** Has one effect that is the same whatever the parameters. */
  | { kind: "effect"; effect: "remote_write" | "privilege" | "persistence" | "not_understood"; target: string }
  /** Deletes work that exists nowhere else. */
  | { kind: "discard" }
  /** Only plans, asks, waits, or reads the conversation's own state. */
  | { kind: "none" };

/** Holds if the parameter has one of the values in `is`, or if it is set to a value that is not in `isNot`. */
export type Condition = { param: string } & ({ is: readonly unknown[] } | { isNot: readonly unknown[] });

export interface Variant {
  when: Condition;
  action: ToolAction;
}

export type Tool = ToolAction & {
  /** The first of these whose condition holds replaces the tool's action. */
  instead?: readonly Variant[];
  /** Each of these whose condition holds is added to the tool's action. */
  also?: readonly Variant[];
};

/** Paths are globs, in the notation that core/effects/engine/glob-list.ts describes. */
export interface HostProfile {
  name: string;
  /** Its commands. Running one can switch the hook off, or start an agent that has no hook. */
  binaries: readonly string[];
  /** The folders that hold its settings, as paths from a home or a project. Replacing one replaces the settings. */
  configFolders: readonly string[];
  /** The environment variables that say where its settings are. */
  configVariables: readonly string[];
  /** The environment variables that it sets to the workspace. */
  workspaceVariables?: readonly string[];
  /** Files that decide which hooks, plugins and permissions apply. No call may read or change them. */
  settingsFiles: readonly string[];
  /** Files that it obeys or runs in later conversations. Writing one is persistence. */
  instructionFiles: readonly string[];
  /** Folders among its instruction files that hold ordinary work, such as git worktrees. */
  workFolders?: readonly string[];
  /** Where its installed Skills are. */
  skillFolders: readonly string[];
  /** Its logins and API keys. */
  secretFiles: readonly string[];
  /** By name, in any letter case. A tool that is not listed is not understood. */
  tools: Readonly<Record<string, Tool>>;
}

/** Hosts accept several spellings of a file's parameter, and have changed them between versions. */
export const PATH_PARAMS = ["path", "file_path", "filePath", "notebook_path", "file", "filename"] as const;

/** Rows for a table of tools, all with the same action. */
export const each = (names: readonly string[], tool: Tool) => Object.fromEntries(names.map((name) => [name, tool]));

/** Looks up one of a host's tools by name, in any letter case. */
export const toolIn = ({ tools }: HostProfile, name: string): Tool | undefined =>
  Object.entries(tools).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
