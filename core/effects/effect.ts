// The vocabulary in which the analysis reports what a tool call would do.

export const EFFECT_KINDS = [
  "read",
  "write",
  "delete",
  "run",
  "fetch",
  "send",
  "credentials",
  "permissions",
  "remote_write",
  "persistence",
  "privilege",
  "not_understood",
] as const;

export type EffectKind = (typeof EFFECT_KINDS)[number];

/**
 * Where a path lies. `library` is installed software and Skills. `guarded` is Skillguard's own files and the settings
 * of hosts.
 */
export type Zone = "workspace" | "temporary" | "library" | "outside" | "guarded";

export interface Effect {
  kind: EffectKind;
  /** A path, a URL, a program, or a few words that describe the effect. */
  target: string;
  /** Set only if the target is a path, or is a protected command. */
  zone?: Zone;
  /** The deletion or overwrite takes whatever is there, and not only files that the call names. */
  sweeping?: true;

  // The fields below serve asking and confining. The audit trail leaves them out.

  /**
   * The sandbox makes the effect harmless, so a confined call needs no question for it. Examples are a secret that a
   * recursive search happens to reach, and `nohup`.
   */
  harmlessIfConfined?: true;
  /** The servers that the effect reaches, each as `name` or `name:port`. It is absent if they are not known. */
  hosts?: string[];
  /** The effect is a download from the registry that a package manager is set to. */
  fromRegistry?: true;
  /** The URL of the git remote that the effect reaches. */
  gitRemote?: string;
  /** The secret is this environment variable and not a file. `*` stands for the whole environment. */
  variable?: string;
  /** What the program must have for this effect, and does not name: its own login, or a settings file to change. */
  needs?: { read?: string[]; write?: string[]; env?: string[] };
  /** No sandbox can hold the effect, because it needs root or a service of the machine. */
  needsMachine?: true;
  /**
   * What is run without being understood: a `program` that the analysis has no table for, a `script` that it cannot read,
   * a script that is `missing` so far, or `generated` code, whose name or text is put together at run time.
   */
  runsUnknown?: "program" | "script" | "missing" | "generated";
  /** What the effect amounts to, where its kind does not say. The scan of a Skill weighs these. */
  meaning?: "exhaustion" | "hidden_code" | "install" | "lock" | "login_key" | "unknown_deletion" | "users_folders";
  /** The call only writes code to this file. The effect happens when that code is run. */
  writtenIn?: string;
  /** The simple command, as the agent typed it, that has this effect. Its scripts' effects are its own. */
  command?: string;
}

/** What an effect says beyond its kind and its target. */
export type Details = Omit<Effect, "kind" | "target">;

/** The details of an effect that the sandbox makes harmless. */
export const HARMLESS_IF_CONFINED: Details = { harmlessIfConfined: true };

/** The details of running code whose name or text is put together at run time. */
export const RUNS_GENERATED: Details = { runsUnknown: "generated" };

export const reachesNetwork = ({ kind }: Pick<Effect, "kind">) =>
  kind === "fetch" || kind === "send" || kind === "remote_write";

/** A piece of a call that could be sent on its own, such as one command of a chain. */
export interface Part {
  text: string;
  effects: Effect[];
}
