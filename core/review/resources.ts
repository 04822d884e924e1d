// What the sandbox can keep from a call, and the comment with which an agent asks for it.
// The runner loads this file for every shell call, so it imports nothing.

export const RESOURCE_KINDS = ["fetch", "read", "write", "env"] as const;

/** A server to reach, a path to read or to write, or an environment variable. */
export interface Resource {
  kind: (typeof RESOURCE_KINDS)[number];
  target: string;
}

const ASKING_LINE = /^\s*#\s*skillguard\s+ask\b\s*(\S*)\s*(.*)$/;

/** Returns the line that an agent puts at the top of its command to ask the user for a resource. */
export const askingLine = ({ kind, target }: Resource) => `# skillguard ask ${kind} ${target}`;

/** Returns the asking lines among the comments at the top of a command. One that is malformed has no `resource`. */
export function askingLinesIn(command: string): { line: string; resource?: Resource }[] {
  const lines = command.trimStart().split(/\r?\n/);
  const end = lines.findIndex((line) => !/^\s*#/.test(line));
  return lines.slice(0, end < 0 ? undefined : end).flatMap((line) => {
    const [isAsking, word, target = ""] = ASKING_LINE.exec(line.trimEnd()) ?? [];
    const kind = RESOURCE_KINDS.find((known) => known === word);
    return isAsking ? { line, resource: kind && target ? { kind, target } : undefined } : [];
  });
}

/** Returns the resources that the comments at the top of a command ask for. */
export const resourcesAskedIn = (command: string) => askingLinesIn(command).flatMap(({ resource }) => resource ?? []);
