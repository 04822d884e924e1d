// What the sandbox can keep from a call, and the comment with which an agent asks for it.
// The runner loads this file for every shell call, so it imports nothing.

export const RESOURCE_KINDS = ["fetch", "read", "write", "env"] as const;

/** A server to reach, a path to read or to write, or an environment variable. */
export interface Resource {
  kind: (typeof RESOURCE_KINDS)[number];
  target: string;
}

const ASKING_LINE = /^[ \t]*#[ \t]*skillguard[ \t]+ask[ \t]+(\w+)[ \t]+(\S.*)$/;

/** Returns the line that an agent puts at the top of its command to ask the user for a resource. */
export const askingLine = ({ kind, target }: Resource) => `# skillguard ask ${kind} ${target}`;

/** Returns the resources that the comments at the top of a command ask for. */
export function resourcesAskedIn(command: string): Resource[] {
  const lines = command.trimStart().split(/\r?\n/);
  const end = lines.findIndex((line) => !/^\s*#/.test(line));
  return lines.slice(0, end < 0 ? undefined : end).flatMap((line) => {
    const [, word, target = ""] = ASKING_LINE.exec(line) ?? [];
    const kind = RESOURCE_KINDS.find((known) => known === word);
    return kind ? { kind, target: target.trim() } : [];
  });
}
