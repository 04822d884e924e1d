// Reads a secret that the config names by a file or by an environment variable. The gateway and adapters share this.

/** A password may start or end with a space. A token never does, so white space around a token is a slip. */
export type SecretForm = "password" | "token";

/** The caller does the I/O. */
export interface SecretSource {
  /** Returns a file's text with `\n` for line endings, or throws. */
  readFile(file: string): string;
  env: Record<string, string | undefined>;
}

/**
 * Returns the secret in `file`, or else the one in `variable`, or undefined if the config names neither.
 * A file's final newlines are never part of the secret. Throws if the file cannot be read or the variable is not set.
 */
export function readSecret(
  form: SecretForm,
  file: string | undefined,
  variable: string | undefined,
  { readFile, env }: SecretSource,
): string | undefined {
  const secret = file ? readFile(file).replace(/\n+$/, "") : variable && env[variable];
  if (!file && variable && !secret) throw new Error(`the environment variable ${variable} is not set`);
  return form === "token" ? secret?.trim() : secret;
}
