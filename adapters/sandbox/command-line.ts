// Writes the shell line that a host runs in place of the agent's command. It works in sh, bash and zsh.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { singleQuoted } from "../../core/base/single-quoted.ts";
import { conversationId, lastFolderLink, ownProgram } from "./folders.ts";

export interface ReviewedCall {
  /** The path of the host's credential file. */
  credential: string;
  /** Calls with the same session share a network, a temporary folder and their background jobs. */
  session: string;
  ticket: string;
  /** The command, exactly as it was reviewed. */
  command: string;
}

const MAY_CHANGE_FOLDER = /\b(cd|chdir|pushd|popd|source|eval)\b|(^|[\s;&|({])\.\s/;

/** Tools such as direnv and rvm hook `cd` to run a file in the new folder. The agent may have written that file. */
const WITHOUT_CD_HOOKS = "unset -f cd chpwd 2>/dev/null; unset chpwd_functions";

/** This quotes more than `shellWord` does, because zsh expands a word that starts with `=`. */
export const quoteForShell = (word: string) => (/^[\w/][\w./:@+-]*$/.test(word) ? word : singleQuoted(word));

/** Whether the host's shell follows this command into the folder in which it ends. */
export const mayChangeFolder = (command: string) => MAY_CHANGE_FOLDER.test(command);

/** Returns the line that runs a reviewed command in its sandbox. The command stays readable, for a host's prompt. */
export function commandThroughRunner({ credential, session, ticket, command }: ReviewedCall): string {
  const conversation = conversationId(credential, session);
  const words = [ownProgram("confine.sh"), process.execPath, homedir(), resolve(credential), conversation, ticket];
  const line = ["/bin/sh", ...words, command].map(quoteForShell).join(" ");
  if (!mayChangeFolder(command)) return line;
  // The folder's name comes from inside the sandbox. It arrives as a link, so the host's shell never parses it.
  return `${line} && { ${WITHOUT_CD_HOOKS}; \\cd -P ${quoteForShell(lastFolderLink(conversation, ticket))}; }`;
}
