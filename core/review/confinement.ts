// What the sandbox lets one shell call reach. The gateway decides this, and the host's machine enforces it.
import { z } from "zod";
import { RESOURCE_KINDS } from "./resources.ts";

/** Absolute paths, with links resolved. Each covers everything under it, and need not exist. */
const Paths = z.array(z.string());
/** Servers, each as `name`, `*.name` or an address, with an optional `:port`. An IPv6 address is in brackets. */
const Hosts = z.array(z.string());

export const Confinement = z.object({
  workspace: z.string(),
  /** The environment variables that the call sets for itself, in a parameter beside its command. */
  env: z.record(z.string(), z.string()),

  /** Skillguard's home, the host's credential and the host's settings. Nothing below opens these. */
  hidden: Paths,
  /**
   * The workspace, unless a Skill's cap narrows it, and whatever a rule, the request or a yes has added.
   * Secrets, and files that are run or obeyed later, stay protected under these paths. An entry opens one of them only
   * by naming it.
   */
  write: Paths,
  /** The folders of the Skills in play. They can be read wherever they are, and changed only if `write` names them. */
  skills: Paths,
  /** The paths outside the workspace that the call is seen to read. Secrets among them stay hidden. */
  read: Paths,
  /** Set by a Skill's cap: of the user's own files, the call can read only these, `write` and `skills`. */
  read_only_within: Paths.optional(),
  /** The secret files and folders that the call may read. */
  secrets: Paths,
  /** The secret environment variables that the call keeps. A name may hold `*`. */
  variables: z.array(z.string()),
  /** The files that the call gives to `skillguard` as its credential. One is shown only if it is an agent's. */
  agent_credentials: Paths,

  /** Servers that the user typed. They can be reached only at public addresses. */
  public_hosts: Hosts,
  /** Servers that an owner's rule or a yes has named. They can be reached at private addresses too. */
  named_hosts: Hosts,
  /** The gateway, its broker and the devices. They cannot be reached under any name. */
  forbidden_hosts: Hosts,
  /** Whether the call can download from package registries, without credentials. */
  registries: z.boolean(),

  /**
   * Set if this call was given more than the other calls of its conversation. It then has a network and a temporary
   * folder of its own, runs no git hook, and its processes end with it.
   */
  widened: z
    .object({
      /** By path, the SHA-256 of each script as it was reviewed. The call does not run if one has changed. */
      scripts: z.record(z.string(), z.string()),
      /** The URLs of the git remotes for which the call gets the user's login. */
      git_remotes: z.array(z.string()),
      /** The yes was to something that no sandbox can hold, such as `sudo`, and the question said so. */
      unconfined: z.literal(true).optional(),
    })
    .optional(),
});

export type Confinement = z.infer<typeof Confinement>;

export const Resource = z.object({ kind: z.enum(RESOURCE_KINDS), target: z.string().max(4096) });
