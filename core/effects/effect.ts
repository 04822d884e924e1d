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
}

/** A piece of a call that could be sent on its own, such as one command of a chain. */
export interface Part {
  text: string;
  effects: Effect[];
}
