/**
 * Reads the secret that a config names by its file or its environment variable. Returns undefined if the config names
 * neither, and throws if the named secret is missing.
 */
export type ReadSecret = (file: string | undefined, variable: string | undefined) => string | undefined;
