// Where the sandbox keeps its state and its own programs. No call can change either.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { codeFolder } from "../hosts/shared/own-code.ts";
import { stateFolder } from "../hosts/shared/state-folder.ts";

/** Returns a short name for some texts that is safe in a path, whatever they hold. */
function nameFor(...texts: string[]): string {
  // The runner seldom needs a name, and loading this module would add to every call's time.
  const { createHash } = process.getBuiltinModule("node:crypto");
  return createHash("sha256").update(JSON.stringify(texts)).digest("hex").slice(0, 20);
}

export const sandboxFolder = () => join(stateFolder(), "sandbox");
export const conversationsFolder = () => join(sandboxFolder(), "conversations");
export const cachesFolder = () => join(sandboxFolder(), "caches");

export const conversationId = (credential: string, session: string) => nameFor(resolve(credential), session);
export const conversationFolder = (id: string) => join(conversationsFolder(), id);
export const temporaryFolderIn = (folder: string) => join(folder, "tmp");

/** Returns the real folder that the calls of a conversation see as /tmp. It exists once the first call has run. */
export const temporaryFolderOf = (credential: string, session: string) =>
  temporaryFolderIn(conversationFolder(conversationId(credential, session)));

/** Each workspace has its own caches, so that a package planted by one project is never installed in another. */
export const cachesFolderOf = (workspace: string) => join(cachesFolder(), nameFor(workspace));

/** Returns the link that the runner points at the folder in which a call ended. */
export const lastFolderLink = (conversation: string, ticket: string) =>
  join(conversationFolder(conversation), `cd-${nameFor(ticket)}`);

/** Returns the path of one of the sandbox's own programs. They start from the build, also when this code is source. */
export const ownProgram = (name: string) =>
  join(codeFolder(), import.meta.url.endsWith(".ts") ? "dist" : "", "adapters/sandbox", name);

/** The whole environment of the sandbox's own programs. They run unconfined, so they inherit no options. */
export function ownEnvironment(): NodeJS.ProcessEnv {
  return { HOME: homedir(), PATH: "/usr/bin:/bin", NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
}
