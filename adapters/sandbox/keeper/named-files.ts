// A widened call has a /tmp of its own. This finds what it names there, so that only that is carried in and out.
import type { CallRequest } from "./protocol.ts";

const IN_COMMAND = /(?:(?<![\w./-])\/tmp|\$TMPDIR|\$\{TMPDIR[^}]*\})"?\/([^\s/"'`;&|<>()$*?]+)/g;

/** Returns the names of the entries of /tmp that a call is seen to use. */
export function namedTemporaryFiles({ command, confinement }: Pick<CallRequest, "command" | "confinement">): string[] {
  const paths = [...confinement.read, ...Object.keys(confinement.widened?.scripts ?? {})];
  const names = [
    ...[...command.matchAll(IN_COMMAND)].map(([, name]) => name),
    ...paths.map((path) => /^\/tmp\/([^/]+)/.exec(path)?.[1]),
  ];
  return [...new Set(names)].flatMap((name) => (name && name !== "." && name !== ".." ? name : []));
}
